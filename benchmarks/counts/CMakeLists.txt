add_executable(benchmark-counts loops.cpp)
target_link_libraries(benchmark-counts PRIVATE benchmark-headers)

add_library(benchmark-counts-library SHARED library.cpp)
target_link_libraries(benchmark-counts-library PRIVATE benchmark-headers)
target_link_libraries(benchmark-counts PRIVATE benchmark-counts-library)

function(add_sites name)
  add_library(benchmark-sites-${name} STATIC sites.cpp)
  target_compile_definitions(benchmark-sites-${name} PRIVATE ${ARGN})
  target_link_libraries(benchmark-sites-${name} PRIVATE benchmark-headers)
  add_dependencies(benchmark-counts benchmark-sites-${name})
endfunction()

add_sites(100)
add_sites(200 BENCH_MORE_SITES)
add_sites(untraced TRACELET_DISABLE)

add_library(benchmark-drop-in STATIC ../timing/compiled/one_scope.cpp)
target_include_directories(benchmark-drop-in PRIVATE ${PROJECT_SOURCE_DIR}/single_include)
set_target_properties(benchmark-drop-in PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_dependencies(benchmark-counts benchmark-drop-in)

target_link_libraries(benchmark-counts PRIVATE benchmark-c-loops)
