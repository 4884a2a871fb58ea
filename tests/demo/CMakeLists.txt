if(NOT TARGET tracelet-demo OR NOT TARGET tracelet-cli-test-support)
  return()
endif()

tracelet_add_suite(demo demo.cpp)
target_link_libraries(test-demo PRIVATE tracelet-cli-test-support tracelet::analysis)
target_compile_definitions(test-demo PRIVATE DEMO="$<TARGET_FILE:tracelet-demo>")
add_dependencies(test-demo tracelet-demo)

add_test(NAME demo COMMAND test-demo --test-suite-exclude=viewer)
add_test(NAME demo-in-perfetto COMMAND test-demo --test-suite=viewer)
set_tests_properties(demo demo-in-perfetto PROPERTIES TIMEOUT 300)
set_tests_properties(demo-in-perfetto PROPERTIES SKIP_REGULAR_EXPRESSION "test cases: +0 ")
