# Settings for working on tracelet itself. A project that includes tracelet never sees them.

option(TRACELET_WERROR "Treat warnings as errors" OFF)
set(TRACELET_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(TRACELET_SHARED_DIR "" CACHE PATH "Reference traces and viewers; their tests skip without it")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 20)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wsign-conversion -Wpedantic
                      $<$<BOOL:${TRACELET_WERROR}>:-Werror>)
endif()
if(TRACELET_SANITIZE)
  add_compile_options(-fsanitize=${TRACELET_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${TRACELET_SANITIZE})
  add_compile_definitions(TRACELET_DETAIL_ASSERTS) # this build of the command is only for tests
  if(TRACELET_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
    add_compile_options(-fsanitize-address-outline-instrumentation) # much quicker to compile
  endif()
endif()

add_custom_target(amalgamate COMMAND ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/tools/amalgamate.cmake
                  COMMENT "Making the single header" VERBATIM)
