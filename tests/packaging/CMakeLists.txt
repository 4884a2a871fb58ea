add_test(NAME single-header-is-current
         COMMAND ${CMAKE_COMMAND} -DCHECK=ON -P ${PROJECT_SOURCE_DIR}/tools/amalgamate.cmake)
add_test(NAME single-header-contents COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -P
                                             ${CMAKE_CURRENT_SOURCE_DIR}/contents.cmake)

if(NOT UNIX OR CMAKE_CROSSCOMPILING)
  tracelet_skip_test(packaging "needs a POSIX shell and a native compiler")
  return()
endif()

add_test(NAME amalgamator
         COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DCXX=${CMAKE_CXX_COMPILER}
                 -DTREE=${CMAKE_CURRENT_BINARY_DIR}/tree -P ${CMAKE_CURRENT_SOURCE_DIR}/amalgamate.cmake)

set(methods single-header fetch-content add-subdirectory)
if(TRACELET_INSTALL)
  list(APPEND methods find-package pkg-config)
else()
  tracelet_skip_test(packaging-installed "no TRACELET_INSTALL")
endif()
if(TRACELET_INSTALL AND TARGET tracelet-cli)
  list(APPEND methods analysis deb tarball)
else()
  tracelet_skip_test(packaging-command "the command is not installed")
endif()

set(environment "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_FLAGS}"
                "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "WITH_ZLIB=$<BOOL:${TRACELET_WITH_ZLIB}>"
                "WITH_NVTX=$<TARGET_EXISTS:tracelet-nvtx>")
foreach(method IN LISTS methods)
  add_test(NAME packaging-${method} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${method}
                                            ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(packaging-${method} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300
                                                      SKIP_RETURN_CODE 77)
endforeach()

set(methods add-subdirectory)
if(TRACELET_INSTALL AND TRACELET_BUILD_C)
  list(APPEND methods find-package pkg-config)
endif()
foreach(method IN LISTS methods)
  tracelet_add_command_test(packaging-c-${method} sh ${CMAKE_CURRENT_SOURCE_DIR}/consume_c.sh ${method}
                            ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(packaging-c-${method} PROPERTIES ENVIRONMENT "${environment}")
endforeach()

# Never built: it tells clang-tidy and editors how the consumer's files are compiled.
if(TARGET tracelet::analysis)
  add_library(packaging-consumer OBJECT EXCLUDE_FROM_ALL consumer/app.cpp consumer/reader.cpp)
  target_link_libraries(packaging-consumer PRIVATE tracelet::analysis)
endif()
