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
                  manual.cpp gate.cpp json_damage.cpp both_parsers.cpp perfetto_input.cpp)
target_link_libraries(test-analysis PRIVATE tracelet-cli-core)
target_include_directories(test-analysis SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/snippets)
target_compile_definitions(test-analysis PRIVATE
  TRACELET_TEST_TRACE="${PROJECT_SOURCE_DIR}/tests/cli/data/synthetic_ort_cuda.json")
# Without the command's faster parser and inflater.
tracelet_add_command_test(analysis-plain test-analysis --source-file-exclude=*gate.cpp)
set_tests_properties(analysis-plain PROPERTIES ENVIRONMENT TRACELET_TEST_PLAIN_READER=1)
tracelet_sanitize(test-analysis TESTS analysis analysis-plain)

# They compile the readers themselves, since those must be instrumented.
find_package(simdjson 3 CONFIG QUIET) # its target is local to the command's folder
add_library(tracelet-fuzzed-readers INTERFACE)
get_target_property(sources tracelet-cli-core SOURCES)
list(FILTER sources INCLUDE REGEX "(^|/)read/")
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/tools/cli/ REGEX "^read/")
target_sources(tracelet-fuzzed-readers INTERFACE ${sources})
foreach(property COMPILE_DEFINITIONS INCLUDE_DIRECTORIES LINK_LIBRARIES)
  get_target_property(value tracelet-cli-core ${property})
  set_target_properties(tracelet-fuzzed-readers PROPERTIES INTERFACE_${property} "${value}")
endforeach()
tracelet_add_fuzzer(reader tracelet-fuzzed-readers -fno-sanitize=pointer-overflow)
tracelet_add_fuzzer(tensors tracelet-fuzzed-readers -fno-sanitize=pointer-overflow)
