find_package(doctest REQUIRED)

# Tests compile several times faster without optimization. The ones about generated code choose
# their own flags.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-O0)
endif()

add_library(tracelet-test-support STATIC support/main.cpp)
target_include_directories(tracelet-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tracelet-test-support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(tracelet-test-support PUBLIC doctest::doctest tracelet::tracelet)

# tracelet_add_suite(NAME SOURCE...): the doctest program test-NAME.
function(tracelet_add_suite name)
  add_executable(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE tracelet-test-support)
  if(ARGC GREATER 2)
    set_target_properties(test-${name} PROPERTIES UNITY_BUILD "${TRACELET_UNITY}")
  endif()
endfunction()

# tracelet_add_test(NAME SOURCE...): the same, run as the test NAME.
function(tracelet_add_test name)
  tracelet_add_suite(${name} ${ARGN})
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

# tracelet_add_fuzzer(NAME LIBRARY FLAG...): fuzz-NAME, built only on request and with Clang.
function(tracelet_add_fuzzer name library)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    set(fuzzing -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
    add_executable(fuzz-${name} EXCLUDE_FROM_ALL fuzz_${name}.cpp)
    target_link_libraries(fuzz-${name} PRIVATE ${library})
    target_compile_options(fuzz-${name} PRIVATE -O1 ${fuzzing} ${ARGN})
    target_link_options(fuzz-${name} PRIVATE ${fuzzing})
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
