# How tests are declared. A test that cannot run exits with 77, or is a tracelet_skip_test; one that
# leaves out a part prints a line that starts with "Skipped: ". tools/skips finds all three.

# tracelet_add_command_test(NAME COMMAND...): passes if the command exits with 0.
function(tracelet_add_command_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

# tracelet_skip_test(NAME REASON): stands in for a test that cannot be built here.
function(tracelet_skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^Skipped: ")
endfunction()

# tracelet_add_test_if(VARIABLE NAME COMMAND...): the one or the other.
function(tracelet_add_test_if variable name)
  if(${variable})
    tracelet_add_command_test(${name} ${ARGN})
  else()
    tracelet_skip_test(${name} "no ${variable}")
  endif()
endfunction()

# tracelet_add_output_test(NAME PATTERN PROGRAM): it must exit with 0, and print a match.
function(tracelet_add_output_test name pattern program)
  tracelet_add_command_test(${name} ${CMAKE_COMMAND} "-DPROGRAM=${program}" "-DPATTERN=${pattern}"
                            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/expect_output.cmake)
endfunction()

# tracelet_add_suite(NAME SOURCE...): the doctest program test-NAME, with the compiled engine.
function(tracelet_add_suite name)
  add_executable(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE tracelet-test-support)
  target_precompile_headers(test-${name} REUSE_FROM tracelet-test-headers)
endfunction()

# tracelet_add_test(NAME SOURCE...): the same, run as the test NAME.
function(tracelet_add_test name)
  tracelet_add_suite(${name} ${ARGN})
  tracelet_add_command_test(${name} test-${name})
endfunction()

# tracelet_sanitize(TARGET... TESTS NAME... [THREADS]): the preset `asan` builds these targets and
# runs these tests. With THREADS, so does `tsan`.
add_custom_target(asan-tests)
add_custom_target(tsan-tests)
function(tracelet_sanitize)
  cmake_parse_arguments(PARSE_ARGV 0 given THREADS "" TESTS)
  add_dependencies(asan-tests ${given_UNPARSED_ARGUMENTS})
  set_property(TEST ${given_TESTS} APPEND PROPERTY LABELS asan)
  if(given_THREADS)
    add_dependencies(tsan-tests ${given_UNPARSED_ARGUMENTS})
    set_property(TEST ${given_TESTS} APPEND PROPERTY LABELS tsan)
  endif()
endfunction()

# tracelet_add_fuzzer(NAME LIBRARY FLAG...): fuzz-NAME, built only on request and with Clang.
function(tracelet_add_fuzzer name library)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    set(fuzzing -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    add_executable(fuzz-${name} EXCLUDE_FROM_ALL fuzz_${name}.cpp)
    target_link_libraries(fuzz-${name} PRIVATE ${library})
    target_compile_options(fuzz-${name} PRIVATE -O1 ${fuzzing} ${ARGN})
    target_link_options(fuzz-${name} PRIVATE ${fuzzing})
  endif()
endfunction()
