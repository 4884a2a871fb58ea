if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING)
  return()
endif()

# The same calls, as C99 and as C++11. Those of `disabled` link nothing.
foreach(name calls disabled)
  add_library(c-${name} OBJECT calls.c calls_cxx11.cpp)
  set_target_properties(c-${name} PROPERTIES CXX_STANDARD 11)
  target_include_directories(c-${name} PRIVATE ${PROJECT_SOURCE_DIR}/single_include)
  target_compile_options(c-${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wold-style-cast>)
endforeach()
target_compile_definitions(c-disabled PRIVATE TRACELET_DISABLE)
set_target_properties(c-disabled PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_executable(c-without-library disabled.c $<TARGET_OBJECTS:c-disabled>)
set_target_properties(c-without-library PROPERTIES LINKER_LANGUAGE C)
tracelet_add_command_test(c-disabled c-without-library)
tracelet_sanitize(c-without-library TESTS c-disabled) # which is Clang's turn

tracelet_add_test(c c_test.cpp $<TARGET_OBJECTS:c-calls>)
target_link_libraries(test-c PRIVATE recording-support)
tracelet_sanitize(test-c TESTS c THREADS)

# Never linked: TRACELET_DEFINE_C must compile for these tracers too.
add_library(c-other-tracers OBJECT other_tracers.cpp)
target_link_libraries(c-other-tracers PRIVATE tracelet::compiled)

add_executable(example-first-c ${PROJECT_SOURCE_DIR}/docs/examples/first.c)
target_link_libraries(example-first-c PRIVATE tracelet::c)
tracelet_add_output_test(example-first-c "tracelet: wrote trace-example-first-c-[0-9-]+\\.json"
                         $<TARGET_FILE:example-first-c>)
