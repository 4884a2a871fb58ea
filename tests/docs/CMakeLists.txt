# The manual's examples run as tests, with and without tracing, and its snippets come from them.
set(examples ${PROJECT_SOURCE_DIR}/docs/examples)

# add_example(NAME [EXPECTED]): it must succeed, or with EXPECTED, print a match for that.
function(add_example name)
  add_executable(example-${name} ${examples}/${name}.cpp)
  target_link_libraries(example-${name} PRIVATE tracelet::tracelet)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(MAKE_DIRECTORY ${folder})
  add_test(NAME example-${name} COMMAND example-${name} WORKING_DIRECTORY ${folder})
  if(ARGN)
    set_tests_properties(example-${name} PROPERTIES PASS_REGULAR_EXPRESSION "${ARGN}")
  endif()
  target_sources(examples-disabled PRIVATE ${examples}/${name}.cpp)
endfunction()

add_library(examples-disabled OBJECT)
target_link_libraries(examples-disabled PRIVATE tracelet::tracelet)
target_compile_definitions(examples-disabled PRIVATE TRACELET_DISABLE)
set_target_properties(examples-disabled PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_example(first "tracelet: wrote trace-example-first-[0-9-]+\\.json")
add_example(own_policies)
add_example(slow_frame)
add_example(memory_resource "\"live\":0,\"peak\":6000")
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_example(tour)
endif()
find_path(TRACELET_DLPACK_DIR dlpack/dlpack.h)
if(TRACELET_DLPACK_DIR)
  add_example(dlpack "\"shape\":.2,3.,\"min\":1,\"max\":6,\"mean\":3.5")
  target_include_directories(example-dlpack SYSTEM PRIVATE ${TRACELET_DLPACK_DIR})
  target_include_directories(examples-disabled SYSTEM PRIVATE ${TRACELET_DLPACK_DIR})
endif()

add_test(NAME docs-snippets COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P
                                    ${CMAKE_CURRENT_SOURCE_DIR}/snippets.cmake)
