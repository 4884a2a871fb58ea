if(NOT TARGET tracelet-cli-test-support)
  return()
endif()

tracelet_add_test(report data.cpp command.cpp timeline.cpp)
target_link_libraries(test-report PRIVATE tracelet-cli-test-support tracelet-analysis-internals)
tracelet_sanitize(test-report TESTS report)

find_program(TRACELET_NODE node)
foreach(part page timeline)
  tracelet_add_test_if(TRACELET_NODE ${part}-in-chromium ${TRACELET_NODE}
                       ${CMAKE_CURRENT_SOURCE_DIR}/${part}.mjs $<TARGET_FILE:tracelet-cli>)
endforeach()
