find_package(doctest REQUIRED)

# Tests compile several times faster without optimization. The ones about generated code choose
# their own flags.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-O0)
endif()

add_library(tracelet-test-support STATIC support/main.cpp)
target_include_directories(tracelet-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tracelet-test-support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(tracelet-test-support PUBLIC doctest::doctest tracelet::tracelet)

# tracelet_add_test(NAME SOURCE...): the doctest program test-NAME, run as the test NAME.
function(tracelet_add_test name)
  add_executable(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE tracelet-test-support)
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
