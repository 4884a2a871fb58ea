add_library(benchmark-headers INTERFACE)
target_include_directories(benchmark-headers INTERFACE ..)
target_link_libraries(benchmark-headers INTERFACE tracelet::tracelet)

add_library(benchmark-meters STATIC meters.cpp)
set_target_properties(benchmark-meters PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(benchmark-meters PUBLIC benchmark-headers tracelet::compiled)

add_library(benchmark-table STATIC table.cpp markdown.cpp)
target_link_libraries(benchmark-table PUBLIC benchmark-meters PRIVATE benchmark::benchmark)

add_library(benchmark-c-loops OBJECT c_loops.c)
target_link_libraries(benchmark-c-loops PRIVATE benchmark-headers)
