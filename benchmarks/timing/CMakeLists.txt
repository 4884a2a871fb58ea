# A program for each table, so that one figure needs one short build.
foreach(part spans)
  add_executable(benchmark-${part} ${part}.cpp)
  target_link_libraries(benchmark-${part} PRIVATE benchmark-table)
endforeach()

add_library(benchmark-shared-library SHARED shared_library.cpp)
target_link_libraries(benchmark-shared-library PRIVATE benchmark-meters)
target_sources(benchmark-spans PRIVATE peers/rows.cpp)
target_link_libraries(benchmark-spans PRIVATE benchmark-shared-library)

function(add_peer name)
  add_executable(benchmark-peer-${name} peers/${name}.cpp)
  target_link_libraries(benchmark-peer-${name} PRIVATE benchmark-meters ${ARGN})
  add_dependencies(benchmark-spans benchmark-peer-${name})
endfunction()

add_peer(naive)
