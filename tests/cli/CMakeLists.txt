# These tests run the command through a POSIX shell.
if(NOT TARGET tracelet-cli OR NOT UNIX OR CMAKE_CROSSCOMPILING)
  return()
endif()

add_library(tracelet-cli-test-support STATIC run.cpp)
target_link_libraries(tracelet-cli-test-support PUBLIC tracelet-test-support)
target_include_directories(tracelet-cli-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tracelet-cli-test-support PUBLIC
  TRACELET_COMMAND_DIR="$<TARGET_FILE_DIR:tracelet-cli>"
  TRACELET_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
  TRACELET_SHARED_DIR="${TRACELET_SHARED_DIR}")
add_dependencies(tracelet-cli-test-support tracelet-cli)

add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples/runtime runtime)
add_executable(log-tensors programs/log_tensors.cpp)
target_link_libraries(log-tensors PRIVATE tracelet::tracelet)

tracelet_add_suite(cli summary.cpp ops.cpp convert.cpp references.cpp formats.cpp diff.cpp merge.cpp
                   tensors.cpp combinations.cpp compatibility.cpp)
add_dependencies(test-cli example-runtime log-tensors)
target_link_libraries(test-cli PRIVATE tracelet-cli-test-support tracelet::analysis)
add_test(NAME cli COMMAND test-cli --test-suite-exclude=shared,mpi)

# add_test_if(CONDITION NAME COMMAND...): shows as skipped unless the variable CONDITION is true.
function(add_test_if condition name)
  if(${condition})
    add_test(NAME ${name} COMMAND ${ARGN})
  else()
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: no ${condition}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  endif()
endfunction()

add_test_if(TRACELET_SHARED_DIR cli-shared test-cli --test-suite=shared)

# The system's own Python comes first, since that is the one with the system's NumPy.
find_program(TRACELET_PYTHON python3 HINTS /usr/bin)
add_test_if(TRACELET_PYTHON cli-numpy ${TRACELET_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/against_numpy.py
            $<TARGET_FILE_DIR:tracelet-cli>)
set_tests_properties(cli-numpy PROPERTIES SKIP_RETURN_CODE 77)

# The test gives Open MPI's options. The sanitizers would report that library's own leaks.
find_package(PkgConfig QUIET)
find_program(TRACELET_MPIRUN mpirun)
if(PKG_CONFIG_FOUND AND TRACELET_MPIRUN AND NOT TRACELET_SANITIZE)
  pkg_check_modules(OPEN_MPI QUIET IMPORTED_TARGET ompi-c)
endif()
if(OPEN_MPI_FOUND)
  add_executable(mpi-ranks programs/ranks.cpp)
  target_compile_definitions(mpi-ranks PRIVATE OMPI_SKIP_MPICXX)
  target_link_libraries(mpi-ranks PRIVATE tracelet::tracelet PkgConfig::OPEN_MPI)
  add_dependencies(test-cli mpi-ranks)
endif()
add_test_if(OPEN_MPI_FOUND cli-mpi test-cli --test-suite=mpi)

set_tests_properties(cli cli-shared cli-numpy cli-mpi PROPERTIES TIMEOUT 300)
