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
                  manual.cpp gate.cpp json_damage.cpp read_ahead.cpp perfetto_input.cpp
                  external_sorter.cpp mutations.cpp)
target_link_libraries(test-analysis PRIVATE tracelet-analysis-internals)
target_include_directories(test-analysis SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/snippets)
target_compile_definitions(test-analysis PRIVATE TRACELET_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests"
  TRACELET_TEST_TRACE="${PROJECT_SOURCE_DIR}/tests/cli/data/synthetic_ort_cuda.json")
tracelet_sanitize(test-analysis TESTS analysis)

# They compile the library themselves, since that must be instrumented.
add_library(tracelet-fuzzed-readers INTERFACE)
foreach(property SOURCES INCLUDE_DIRECTORIES LINK_LIBRARIES)
  get_target_property(value tracelet-analysis ${property})
  set_target_properties(tracelet-fuzzed-readers PROPERTIES INTERFACE_${property} "${value}")
endforeach()
tracelet_add_fuzzer(reader tracelet-fuzzed-readers)
tracelet_add_fuzzer(tensors tracelet-fuzzed-readers)
