# Other people's headers, precompiled for every suite. The step `tidy` of .ci/run parses each file
# without them, and so finds a missing include.
add_library(tracelet-test-headers STATIC skip.cpp)
target_include_directories(tracelet-test-headers PUBLIC ..)
target_compile_definitions(tracelet-test-headers PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(tracelet-test-headers PUBLIC doctest::doctest tracelet::compiled)
target_precompile_headers(tracelet-test-headers PRIVATE <doctest/doctest.h> <algorithm> <cmath>
  <filesystem> <fstream> <functional> <map> <memory> <random> <set> <sstream> <string> <thread>
  <unordered_map> <vector>)

add_library(tracelet-test-support STATIC main.cpp)
target_link_libraries(tracelet-test-support PUBLIC tracelet-test-headers)

# CTest reads this file before it runs any test.
if(TRACELET_SANITIZE)
  configure_file(sanitizers.cmake.in ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY)
else()
  file(REMOVE ${PROJECT_BINARY_DIR}/CTestCustom.cmake)
endif()

if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  tracelet_add_suite(guards guards.cpp)
  tracelet_add_command_test(guards sh ${CMAKE_CURRENT_SOURCE_DIR}/guards.sh
                            $<TARGET_FILE:test-guards> ${PROJECT_BINARY_DIR} "${TRACELET_SANITIZE}")
  tracelet_sanitize(test-guards TESTS guards THREADS)
endif()
