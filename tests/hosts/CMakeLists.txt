# tools/matrix runs the slow cases of run.sh: nvcc, and the macros of other libraries.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING)
  return()
endif()

tracelet_add_command_test(old-languages sh ${CMAKE_CURRENT_SOURCE_DIR}/run.sh language
                          ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER})

# Never built: it tells clang-tidy and editors how these are compiled.
add_library(hosts-sources OBJECT EXCLUDE_FROM_ALL every_macro.cpp other_file.cpp)
target_link_libraries(hosts-sources PRIVATE tracelet::compiled)
