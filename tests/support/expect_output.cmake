# Usage: cmake -DPROGRAM=... -DPATTERN=... -P expect_output.cmake
# CTest's own match of a test's output would ignore the exit code.
execute_process(COMMAND ${PROGRAM} RESULT_VARIABLE status OUTPUT_VARIABLE said ERROR_VARIABLE said)
message("${said}")
if(NOT status EQUAL 0)
  message(FATAL_ERROR "it ended with: ${status}")
elseif(NOT said MATCHES "${PATTERN}")
  message(FATAL_ERROR "it printed no match for: ${PATTERN}")
endif()
