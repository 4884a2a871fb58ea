# The standard-C++ fallback, forced. tools/matrix builds the same program with other toolchains.
add_executable(portable-program program.cpp)
target_compile_definitions(portable-program PRIVATE TRACELET_PORTABLE)
target_link_libraries(portable-program PRIVATE tracelet::tracelet)
add_test(NAME portable
         COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/run.sh portable $<TARGET_FILE:portable-program>)
set_tests_properties(portable PROPERTIES TIMEOUT 120)
