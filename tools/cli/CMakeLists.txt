find_package(CLI11 CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
# RapidJSON's own CMake package differs from one distribution to the next.
find_path(TRACELET_RAPIDJSON_DIR rapidjson/reader.h REQUIRED)

# What a program needs to include tracelet/analysis/.
add_library(tracelet-analysis INTERFACE)
add_library(tracelet::analysis ALIAS tracelet-analysis)
target_include_directories(tracelet-analysis SYSTEM INTERFACE
                           $<BUILD_INTERFACE:${TRACELET_RAPIDJSON_DIR}>)
target_link_libraries(tracelet-analysis INTERFACE tracelet::tracelet ZLIB::ZLIB)
if(TRACELET_SANITIZE MATCHES undefined AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # RapidJSON 1.1.0 adds to a null pointer to learn that its stack is not yet allocated.
  target_compile_options(tracelet-analysis INTERFACE -fno-sanitize=pointer-overflow)
endif()

# The slow-to-compile parts that the command shares with its tests and benchmarks.
add_library(tracelet-cli-core STATIC read/reader.cpp diff/comparison.cpp diff/intervals.cpp
            table/table.cpp)
set_target_properties(tracelet-cli-core PROPERTIES POSITION_INDEPENDENT_CODE ${TRACELET_BUILD_PYTHON}
                                                   VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(tracelet-cli-core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tracelet-cli-core PUBLIC TRACELET_DETAIL_COMPILED_READER)
target_link_libraries(tracelet-cli-core PUBLIC tracelet::analysis)

# The command builds without any of these, and tools/configure gets them all.
find_package(simdjson 3 CONFIG QUIET)
find_path(TRACELET_PROTOZERO_DIR protozero/pbf_reader.hpp)
find_path(TRACELET_ISAL_DIR isa-l/igzip_lib.h)
find_library(TRACELET_ISAL isal)
if(simdjson_FOUND)
  target_sources(tracelet-cli-core PRIVATE read/simdjson_parser.cpp)
  target_compile_definitions(tracelet-cli-core PRIVATE TRACELET_HAS_SIMDJSON)
  target_link_libraries(tracelet-cli-core PRIVATE simdjson::simdjson)
  if(TRACELET_SANITIZE) # unoptimized, it would take half of the tests' time
    set_source_files_properties(read/simdjson_parser.cpp PROPERTIES COMPILE_OPTIONS -O1)
  endif()
else()
  message(STATUS "tracelet: no simdjson, so the command reads JSON more slowly")
endif()
if(TRACELET_ISAL_DIR AND TRACELET_ISAL)
  target_sources(tracelet-cli-core PRIVATE read/isal_inflater.cpp)
  target_compile_definitions(tracelet-cli-core PRIVATE TRACELET_HAS_ISAL)
  target_include_directories(tracelet-cli-core SYSTEM PRIVATE ${TRACELET_ISAL_DIR})
  target_link_libraries(tracelet-cli-core PRIVATE ${TRACELET_ISAL})
else()
  message(STATUS "tracelet: no ISA-L, so the command reads gzip more slowly")
endif()
if(TRACELET_PROTOZERO_DIR)
  target_sources(tracelet-cli-core PRIVATE read/perfetto/reader.cpp)
  target_compile_definitions(tracelet-cli-core PRIVATE TRACELET_HAS_PROTOZERO)
  target_include_directories(tracelet-cli-core SYSTEM PRIVATE ${TRACELET_PROTOZERO_DIR})
else()
  message(STATUS "tracelet: no protozero, so the command does not read Perfetto's protobuf")
endif()

include(report/embed_page.cmake)
embed_page(${CMAKE_CURRENT_BINARY_DIR}/generated/report/page.hpp)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(recording record/process.cpp record/record.cpp record/sampler.cpp)
  include(GNUInstallDirs)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_source_files_properties(record/record.cpp PROPERTIES
    COMPILE_DEFINITIONS TRACELET_INSTALLED_LIBRARIES="${libraries}")
endif()

# main.cpp comes last: of a function that several files share, the linker keeps the first copy.
add_executable(tracelet-cli
  common/console.cpp common/options.cpp input/find_runs.cpp input/input.cpp input/run_choice.cpp
  input/trace_file.cpp input/traced_run.cpp
  summary/summary.cpp diff/diff.cpp report/report.cpp
  output/output_options.cpp output/output_file.cpp convert/convert.cpp convert/flatten.cpp
  merge/merge.cpp ops/ops.cpp tensors/tensors.cpp top/top.cpp
  gpu/device_time.cpp gpu/device_trace.cpp gpu/gpu.cpp gpu/gpu_tables.cpp gpu/gpu_findings.cpp
  slowest/cause.cpp slowest/slow_calls.cpp slowest/slowest.cpp
  table/table_options.cpp ${recording} main.cpp)
tracelet_batch(tracelet-cli 8)
set_target_properties(tracelet-cli PROPERTIES OUTPUT_NAME tracelet)
target_include_directories(tracelet-cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(tracelet-cli PRIVATE tracelet-cli-core CLI11::CLI11 Threads::Threads)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # Optimizing CLI11 triples this file's build time, and it runs once.
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

# What nearly every file of the command parses. The step `tidy` of .ci/run reads each file without
# it, and so finds a missing include.
target_precompile_headers(tracelet-cli PRIVATE <algorithm> <cmath> <deque> <filesystem> <fstream>
  <functional> <map> <memory> <optional> <set> <sstream> <string> <unordered_map> <vector>
  <tracelet/analysis/spans/span_groups.hpp>)
set_source_files_properties(main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON) # for its own -O0
