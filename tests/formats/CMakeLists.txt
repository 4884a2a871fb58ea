tracelet_add_suite(formats traces.cpp binary_test.cpp copies_test.cpp perfetto_test.cpp
                   viewer_test.cpp)
target_compile_definitions(test-formats PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
                                                SHARED_DIR="${TRACELET_SHARED_DIR}")

add_test(NAME formats COMMAND test-formats --test-suite-exclude=viewer)
add_test(NAME formats-in-perfetto COMMAND test-formats --test-suite=viewer)
set_tests_properties(formats formats-in-perfetto PROPERTIES TIMEOUT 300)
set_tests_properties(formats-in-perfetto PROPERTIES SKIP_REGULAR_EXPRESSION "test cases: +0 ")

tracelet_add_fuzzer(binary tracelet::tracelet)
