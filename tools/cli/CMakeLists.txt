find_package(CLI11 CONFIG REQUIRED)

include(report/embed_page.cmake)
embed_page(${CMAKE_CURRENT_BINARY_DIR}/generated/report/page.hpp)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(recording compare/compare.cpp compare/pair_maker.cpp compare/process_tree.cpp
                compare/program.cpp record/collect.cpp record/hooks.cpp
                record/perf_data.cpp record/process.cpp record/record.cpp record/sampler.cpp
                record/session_nodes.cpp)
  include(GNUInstallDirs)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_source_files_properties(record/hooks.cpp PROPERTIES
    COMPILE_DEFINITIONS TRACELET_INSTALLED_LIBRARIES="${libraries}")
endif()

# main.cpp comes last: of a function that several files share, the linker keeps the first copy.
add_executable(tracelet-cli
  common/console.cpp common/options.cpp output/output_options.cpp summary/summary.cpp diff/diff.cpp
  report/report.cpp convert/convert.cpp merge/merge.cpp ops/ops.cpp tensors/tensors.cpp top/top.cpp
  gpu/gpu.cpp slowest/slowest.cpp diff/gate_options.cpp report/report_file.cpp
  table/table_options.cpp ${recording} main.cpp)
tracelet_batch(tracelet-cli 8)
set_target_properties(tracelet-cli PROPERTIES OUTPUT_NAME tracelet)
target_include_directories(tracelet-cli PRIVATE . ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(tracelet-cli PRIVATE tracelet-analysis-internals CLI11::CLI11)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # Optimizing CLI11 triples this file's build time, and it runs once.
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
