# These tests run the command through a POSIX shell.
if(NOT TARGET tracelet-cli OR NOT UNIX OR CMAKE_CROSSCOMPILING)
  return()
endif()

add_library(tracelet-cli-test-support STATIC run.cpp)
target_link_libraries(tracelet-cli-test-support PUBLIC tracelet-test-support)
target_include_directories(tracelet-cli-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tracelet-cli-test-support PUBLIC
  TRACELET_COMMAND_DIR="$<TARGET_FILE_DIR:tracelet-cli>"
  TRACELET_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
  TRACELET_SHARED_DIR="${TRACELET_SHARED_DIR}")
add_dependencies(tracelet-cli-test-support tracelet-cli)

add_executable(test-cli summary.cpp ops.cpp convert.cpp references.cpp)
target_link_libraries(test-cli PRIVATE tracelet-cli-test-support tracelet::analysis)
add_test(NAME cli COMMAND test-cli --test-suite-exclude=shared)
if(TRACELET_SHARED_DIR)
  add_test(NAME cli-shared COMMAND test-cli --test-suite=shared)
else()
  add_test(NAME cli-shared COMMAND ${CMAKE_COMMAND} -E echo "Skipped: no TRACELET_SHARED_DIR")
  set_tests_properties(cli-shared PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endif()
set_tests_properties(cli cli-shared PROPERTIES TIMEOUT 300)
