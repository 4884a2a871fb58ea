if(NOT TARGET tracelet-cli OR NOT UNIX OR CMAKE_CROSSCOMPILING)
  return()
endif()

add_executable(agreement-reader reader.cpp)
target_link_libraries(agreement-reader PRIVATE tracelet::analysis)
add_executable(agreement-recorder recorder.cpp)
target_link_libraries(agreement-recorder PRIVATE tracelet::compiled)

# With the package's Python, `tracelet.spans` answers too.
if(TARGET _read)
  set(python ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python ${Python_EXECUTABLE})
else()
  find_program(TRACELET_PYTHON python3 HINTS /usr/bin)
  set(python ${TRACELET_PYTHON})
endif()
set(run ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py $<TARGET_FILE_DIR:tracelet-cli>)
tracelet_add_test_if(python agreement ${run})
tracelet_add_test_if(TRACELET_SHARED_DIR agreement-shared ${run} ${TRACELET_SHARED_DIR})
