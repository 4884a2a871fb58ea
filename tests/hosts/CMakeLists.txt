# The headers under nvcc, and among the macros of other libraries.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING)
  return()
endif()

foreach(host nvcc qt xlib posix windows language)
  tracelet_add_command_test(host-${host} sh ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${host}
                            ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER})
endforeach()
set_tests_properties(host-nvcc PROPERTIES COST 90)

# Never built: it tells clang-tidy and editors how these are compiled.
add_library(hosts-sources OBJECT EXCLUDE_FROM_ALL every_macro.cpp other_file.cpp)
target_link_libraries(hosts-sources PRIVATE tracelet::compiled)
