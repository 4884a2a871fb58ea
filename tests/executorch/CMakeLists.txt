set(TRACELET_EXECUTORCH_DIR "" CACHE PATH "An installed ExecuTorch; its test skips without one")
if(NOT TRACELET_EXECUTORCH_DIR)
  set_property(CACHE TRACELET_EXECUTORCH_DIR PROPERTY VALUE "$ENV{TRACELET_EXECUTORCH_DIR}")
endif()
set(prefix "${TRACELET_EXECUTORCH_DIR}")
if(NOT prefix)
  tracelet_skip_test(executorch "no TRACELET_EXECUTORCH_DIR")
  return()
endif()
if(NOT TARGET tracelet-cli-test-support OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

# Not by find_package, which also wants libraries that this test has no use for.
foreach(name executorch_core executorch portable_kernels portable_ops_lib)
  find_library(library_${name} ${name} PATHS ${prefix}/lib ${prefix}/lib64 NO_DEFAULT_PATH NO_CACHE
               REQUIRED)
endforeach()
add_library(executorch-runtime INTERFACE)
target_include_directories(executorch-runtime SYSTEM INTERFACE ${prefix}/include
                           ${prefix}/include/executorch/runtime/core/portable_type/c10)
target_compile_definitions(executorch-runtime INTERFACE C10_USING_CUSTOM_GENERATED_MACROS
                           ET_EVENT_TRACER_ENABLED)
# It marks Method::step as experimental in that way.
target_compile_options(executorch-runtime INTERFACE -Wno-deprecated-declarations)
# Operators register themselves from static objects, which nothing refers to.
target_link_libraries(executorch-runtime INTERFACE
  -Wl,--whole-archive ${library_portable_ops_lib} ${library_executorch} -Wl,--no-whole-archive
  ${library_portable_kernels} ${library_executorch_core} ${CMAKE_DL_LIBS})

# The schema is not installed, but the prefix is usually cmake-out/ in ExecuTorch's sources.
find_file(TRACELET_EXECUTORCH_SCHEMA program.fbs PATHS ${prefix}/../schema NO_DEFAULT_PATH REQUIRED)
find_program(TRACELET_FLATC flatc HINTS ${prefix}/bin REQUIRED)
add_custom_command(OUTPUT model.pte DEPENDS model.json VERBATIM
  COMMAND ${TRACELET_FLATC} --binary ${TRACELET_EXECUTORCH_SCHEMA} ${CMAKE_CURRENT_SOURCE_DIR}/model.json)
add_custom_target(executorch-model DEPENDS model.pte)

add_executable(executorch-program program.cpp backend.cpp)
target_link_libraries(executorch-program PRIVATE tracelet::compiled executorch-runtime)

# As on a small device.
add_executable(executorch-bare-program program.cpp backend.cpp)
target_link_libraries(executorch-bare-program PRIVATE tracelet::tracelet executorch-runtime)
target_compile_options(executorch-bare-program PRIVATE -fno-rtti -fno-exceptions)

tracelet_add_test(executorch executorch_test.cpp)
target_link_libraries(test-executorch PRIVATE tracelet-cli-test-support)
target_compile_definitions(test-executorch PRIVATE MODEL="${CMAKE_CURRENT_BINARY_DIR}/model.pte")
add_dependencies(test-executorch executorch-program executorch-bare-program executorch-model)
