find_package(doctest REQUIRED)
include(support/declare.cmake)

# The readers of our own formats need no library, so the recorder's tests use them everywhere.
include_directories(${PROJECT_SOURCE_DIR}/src)
add_compile_definitions(TRACELET_DETAIL_ASSERTS)
target_compile_definitions(tracelet-engine PRIVATE TRACELET_DETAIL_ASSERTS)

# Tests compile several times faster without optimization. The recording suite and the tests about
# generated code choose their own flags.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-O0)
endif()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(PREPEND suites ${CMAKE_CURRENT_SOURCE_DIR}/support/CMakeLists.txt) # the others build on it
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
  get_directory_property(tests DIRECTORY ${folder} TESTS)
  if(NOT tests)
    get_filename_component(name ${folder} NAME)
    tracelet_skip_test(${name} "not for this system or these options")
  endif()
endforeach()
