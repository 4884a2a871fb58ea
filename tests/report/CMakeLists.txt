if(NOT TARGET tracelet-cli-test-support)
  return()
endif()

tracelet_add_test(report data.cpp command.cpp)
target_link_libraries(test-report PRIVATE tracelet-cli-test-support tracelet-cli-core)

find_program(TRACELET_NODE node)
if(TRACELET_NODE)
  add_test(NAME report-in-chromium COMMAND ${TRACELET_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/page.mjs
                                           $<TARGET_FILE:tracelet-cli>)
  set_tests_properties(report-in-chromium PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
else()
  add_test(NAME report-in-chromium COMMAND ${CMAKE_COMMAND} -E echo "Skipped: no Node.js")
  set_tests_properties(report-in-chromium PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endif()
