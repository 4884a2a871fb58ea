add_test(NAME analysis-separation COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P
                                          ${CMAKE_CURRENT_SOURCE_DIR}/separation.cmake)

if(NOT TARGET tracelet::analysis)
  tracelet_skip_test(analysis "no TRACELET_BUILD_CLI")
  return()
endif()

# The manual as a header, with all but its C++ blocks in comments.
set(manual ${PROJECT_SOURCE_DIR}/docs/analysis.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} text)
string(REPLACE "```cpp" "*/" text "/*${text}*/\n")
string(REPLACE "```" "/*" text "${text}")
file(GENERATE OUTPUT snippets/snippets.hpp CONTENT "${text}")

tracelet_add_test(analysis support.cpp json_syntax.cpp chrome_events.cpp nesting.cpp properties.cpp
                  manual.cpp gate.cpp json_damage.cpp)
target_link_libraries(test-analysis PRIVATE tracelet-cli-core)
target_include_directories(test-analysis SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/snippets)
target_compile_definitions(test-analysis PRIVATE
  TRACELET_TEST_TRACE="${PROJECT_SOURCE_DIR}/tests/cli/data/synthetic_ort_cuda.json")
tracelet_sanitize(test-analysis TESTS analysis)

# It compiles the readers itself, since they must be instrumented.
tracelet_add_fuzzer(reader tracelet::analysis -fno-sanitize=pointer-overflow
                    -I${PROJECT_SOURCE_DIR}/tools/cli)
