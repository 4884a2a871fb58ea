if(NOT TARGET tracelet-cli-test-support)
  return()
endif()

tracelet_add_test(report data.cpp command.cpp)
target_link_libraries(test-report PRIVATE tracelet-cli-test-support tracelet-analysis-internals)
tracelet_sanitize(test-report TESTS report)

find_program(TRACELET_NODE node)
tracelet_add_test_if(TRACELET_NODE report-in-chromium ${TRACELET_NODE}
                     ${CMAKE_CURRENT_SOURCE_DIR}/page.mjs $<TARGET_FILE:tracelet-cli>)
