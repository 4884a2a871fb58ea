set(TRACELET_BENCH_BASELINE "" CACHE PATH
    "The single_include of another version, whose default tracer the journal is compared with")

# The same loops with the default tracer of this version, and with the baseline.
foreach(version present baseline)
  add_executable(benchmark-journal-${version} loops.cpp)
  target_link_libraries(benchmark-journal-${version} PRIVATE benchmark-meters)
endforeach()
if(TRACELET_BENCH_BASELINE)
  target_include_directories(benchmark-journal-baseline BEFORE PRIVATE ${TRACELET_BENCH_BASELINE})
else()
  target_compile_definitions(benchmark-journal-baseline PRIVATE BENCH_IN_MEMORY)
endif()

add_executable(benchmark-journal table.cpp)
target_link_libraries(benchmark-journal PRIVATE benchmark-table)
target_compile_definitions(benchmark-journal PRIVATE
  BENCH_PRESENT="$<TARGET_FILE:benchmark-journal-present>"
  BENCH_BASELINE="$<TARGET_FILE:benchmark-journal-baseline>")
add_dependencies(benchmark-journal benchmark-journal-present benchmark-journal-baseline)
