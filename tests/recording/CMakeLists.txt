# These tests fork, raise signals and load plugins.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

find_package(ZLIB REQUIRED)
find_path(TRACELET_RAPIDJSON_DIR rapidjson/reader.h REQUIRED)

# As users build it. The sanitizers' builds run the same tests unoptimized.
if(NOT TRACELET_SANITIZE)
  add_compile_options($<$<NOT:$<CONFIG:Debug>>:-O2>)
endif()

add_library(recording-support OBJECT child.cpp trace.cpp)
target_include_directories(recording-support SYSTEM PRIVATE ${TRACELET_RAPIDJSON_DIR})
target_link_libraries(recording-support PUBLIC tracelet-test-support ZLIB::ZLIB)
target_compile_definitions(
  recording-support PUBLIC PROGRAMS_DIR="${CMAKE_CURRENT_BINARY_DIR}"
                           FIXTURES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_precompile_headers(recording-support PRIVATE <doctest/doctest.h> <algorithm> <filesystem>
  <functional> <map> <set> <thread> <vector> <tracelet/tracelet.hpp>)
if(TRACELET_SANITIZE)
  target_compile_definitions(recording-support PUBLIC TEST_SANITIZED)
  # Unoptimized, parsing the traces would take most of the tests' time.
  set_source_files_properties(trace.cpp PROPERTIES COMPILE_FLAGS -O1 SKIP_PRECOMPILE_HEADERS ON)
endif()
if(TRACELET_SANITIZE MATCHES thread)
  target_compile_definitions(recording-support PUBLIC TEST_THREAD_SANITIZED)
endif()
if(TRACELET_SANITIZE MATCHES undefined AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # RapidJSON 1.1.0 adds to a null pointer to learn that its stack is not yet allocated.
  set_source_files_properties(trace.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()

tracelet_add_test(recording arguments.cpp causes.cpp contract.cpp events.cpp files.cpp filters.cpp
                  device/tracks.cpp image.cpp journal/journal.cpp journal/mapped.cpp
                  journal/sessions.cpp lifetime.cpp long_runs.cpp names.cpp parts.cpp rotation.cpp
                  sharing.cpp signals.cpp spans.cpp spellings.cpp standard_types.cpp storages.cpp strays/moved_spans.cpp
                  strays/skipped_ends.cpp verdicts.cpp)
target_include_directories(test-recording PRIVATE .)
target_link_libraries(test-recording PRIVATE recording-support)
set_target_properties(test-recording PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM recording-support)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # A false alarm of GCC 12 at -O2, which users see too: at the end of a coroutine that has a
  # co_await in a macro's argument.
  set_source_files_properties(spans.cpp PROPERTIES COMPILE_OPTIONS -Wno-error=unused-value)
endif()
set_tests_properties(recording PROPERTIES COST 50)
tracelet_sanitize(test-recording TESTS recording THREADS)

add_subdirectory(fuzz)

# The programs and libraries that the tests run. All hide their symbols, as many projects do.
# Those about modules and the heap are drop-ins, each with an engine of its own.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
link_libraries(tracelet::tracelet ${CMAKE_DL_LIBS})

add_library(statics-library SHARED programs/statics_library.cpp)
add_executable(statics programs/statics.cpp)
target_link_libraries(statics PRIVATE statics-library)

add_library(plugin MODULE programs/plugin.cpp)
set_target_properties(plugin PROPERTIES PREFIX "")
# With GCC's unique symbols a library is never really unloaded.
target_compile_options(plugin PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
add_library(host-objects OBJECT programs/host.cpp)
add_executable(host $<TARGET_OBJECTS:host-objects>)
add_executable(host-exporting $<TARGET_OBJECTS:host-objects>)
set_target_properties(host-exporting PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(test-recording statics plugin host host-exporting)

if(NOT TRACELET_SANITIZE)
  foreach(program no-heap traced-new main-leaves suspended)
    add_executable(${program} programs/${program}.cpp)
    add_dependencies(test-recording ${program})
  endforeach()
  target_link_libraries(traced-new PRIVATE tracelet::compiled)
  target_link_libraries(main-leaves PRIVATE tracelet::compiled)
  target_link_libraries(suspended PRIVATE tracelet::compiled)
  foreach(program fibers crowd)
    add_library(${program}-library SHARED programs/${program}_library.cpp)
    add_executable(${program} programs/library_host.cpp)
    target_link_libraries(${program} PRIVATE ${program}-library)
    add_dependencies(test-recording ${program})
  endforeach()
  target_link_libraries(crowd-library PRIVATE tracelet::compiled)
endif()

# A locale with a decimal comma, where the system has the means to make one.
if(NOT EXISTS ${CMAKE_CURRENT_BINARY_DIR}/comma)
  execute_process(COMMAND localedef -i de_DE -f ISO-8859-1 ${CMAKE_CURRENT_BINARY_DIR}/comma
                  OUTPUT_QUIET ERROR_QUIET)
endif()
