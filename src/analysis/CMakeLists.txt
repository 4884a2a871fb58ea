# The reading library. Each folder uses only those before it: base, import, dialects, model,
# queries, export.

find_path(TRACELET_PROTOZERO_DIR protozero/pbf_reader.hpp REQUIRED)

# A dialect is one file, which nothing else has to mention.
file(GLOB dialects CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/dialects dialects/*.cpp)
list(REMOVE_ITEM dialects dialect.cpp)
list(TRANSFORM dialects REPLACE "\\.cpp$" _dialect)
list(JOIN dialects ", " names)
list(JOIN dialects ", &" addresses)
file(CONFIGURE OUTPUT generated/all_dialects.hpp CONTENT [[
namespace tracelet::analysis {
extern dialect const @names@;
constexpr dialect const* all_dialects[] = {&@addresses@};
}
]] @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tracelet-analysis STATIC ${sources})
add_library(tracelet::analysis ALIAS tracelet-analysis)
set_target_properties(tracelet-analysis PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                   VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(tracelet-analysis PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_include_directories(tracelet-analysis SYSTEM PRIVATE ${TRACELET_PROTOZERO_DIR})
target_link_libraries(tracelet-analysis PUBLIC tracelet::tracelet
                      PRIVATE fmt::fmt simdjson::simdjson LibArchive::LibArchive tracelet::isal)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # Without it, position-independent code could not inline its own functions.
  target_compile_options(tracelet-analysis PRIVATE -fno-semantic-interposition)
endif()

# A batch for each layer, so that a program links only those that it uses.
tracelet_batch(tracelet-analysis 0)
set_target_properties(tracelet-analysis PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  file(RELATIVE_PATH path ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  string(REGEX MATCH "^(import/json|[a-z]+)" layer ${path})
  string(MAKE_C_IDENTIFIER ${layer} layer)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${layer})
endforeach()
if(TRACELET_SANITIZE)
  # Unoptimized, simdjson would take half of the tests' time.
  set_source_files_properties(import/json/reader.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()

# For the command, the Python package and the tests, which use more than the public headers.
add_library(tracelet-analysis-internals INTERFACE)
target_include_directories(tracelet-analysis-internals INTERFACE ..)
target_link_libraries(tracelet-analysis-internals INTERFACE tracelet-analysis fmt::fmt)
