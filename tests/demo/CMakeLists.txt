if(NOT TARGET tracelet-demo OR NOT TARGET tracelet-cli-test-support)
  return()
endif()

tracelet_add_suite(demo demo.cpp)
target_link_libraries(test-demo PRIVATE tracelet-cli-test-support)
target_compile_definitions(test-demo PRIVATE DEMO="$<TARGET_FILE:tracelet-demo>")
add_dependencies(test-demo tracelet-demo)

tracelet_add_command_test(demo test-demo --test-suite-exclude=viewer)
tracelet_add_command_test(demo-in-perfetto test-demo --test-suite=viewer)
