tracelet_add_suite(formats traces.cpp binary_test.cpp copies_test.cpp numbers_test.cpp
                   perfetto_test.cpp viewer_test.cpp)
target_compile_definitions(test-formats PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
                                                SHARED_DIR="${TRACELET_SHARED_DIR}")

tracelet_add_command_test(formats test-formats --test-suite-exclude=viewer)
tracelet_add_command_test(formats-in-perfetto test-formats --test-suite=viewer)
tracelet_sanitize(test-formats TESTS formats)

tracelet_add_fuzzer(binary tracelet::tracelet)
