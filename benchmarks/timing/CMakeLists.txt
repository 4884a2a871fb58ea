# A program for each table, so that one figure needs one short build.
foreach(part spans workload tails writers endurance compile)
  add_executable(benchmark-${part} ${part}.cpp)
  target_link_libraries(benchmark-${part} PRIVATE benchmark-table)
endforeach()

set(TRACELET_BENCH_HEADERS single_include CACHE STRING
    "Whose compile time is measured: single_include or include")
target_compile_definitions(benchmark-compile PRIVATE
  BENCH_COMPILER="${CMAKE_CXX_COMPILER}"
  BENCH_HEADERS="${PROJECT_SOURCE_DIR}/${TRACELET_BENCH_HEADERS}"
  BENCH_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}/compiled")

add_library(benchmark-linked SHARED shared_library.cpp)
add_library(benchmark-loaded MODULE shared_library.cpp)
foreach(way linked loaded)
  target_link_libraries(benchmark-${way} PRIVATE benchmark-meters)
  target_compile_definitions(benchmark-${way} PRIVATE BENCH_LIBRARY="${way}" BENCH_SPANS=${way}_spans)
endforeach()
target_sources(benchmark-spans PRIVATE peers/rows.cpp)
target_link_libraries(benchmark-spans PRIVATE benchmark-linked benchmark-c-loops ${CMAKE_DL_LIBS})
target_compile_definitions(benchmark-spans PRIVATE BENCH_PLUGIN="$<TARGET_FILE:benchmark-loaded>")
add_dependencies(benchmark-spans benchmark-loaded)

function(add_peer name)
  add_executable(benchmark-peer-${name} peers/${name}.cpp)
  target_link_libraries(benchmark-peer-${name} PRIVATE benchmark-meters ${ARGN})
  add_dependencies(benchmark-spans benchmark-peer-${name})
endfunction()

add_peer(naive)

find_package(Tracy CONFIG QUIET)
if(Tracy_FOUND)
  add_peer(tracy Tracy::TracyClient)
endif()

find_package(LTTngUST 2.13 QUIET)
if(LTTNGUST_FOUND)
  add_peer(lttng LTTng::UST)
endif()
target_link_libraries(benchmark-endurance PRIVATE tracelet::analysis)

add_executable(benchmark-causes causes.cpp)
target_link_libraries(benchmark-causes PRIVATE tracelet::compiled)

if(TARGET tracelet-nvtx)
  add_executable(benchmark-nvtx nvtx.cpp)
  target_include_directories(benchmark-nvtx SYSTEM PRIVATE ${TRACELET_NVTX_DIR})
  target_link_libraries(benchmark-nvtx PRIVATE tracelet::tracelet ${CMAKE_DL_LIBS})
  target_compile_definitions(benchmark-nvtx PRIVATE BENCH_LIBRARY="$<TARGET_FILE:tracelet-nvtx>")
  add_dependencies(benchmark-nvtx tracelet-nvtx)
endif()
