# These tests run the command through a POSIX shell.
if(NOT TARGET tracelet-cli OR NOT UNIX OR CMAKE_CROSSCOMPILING)
  return()
endif()

# The tests check JSON with another parser than the command's.
find_path(TRACELET_RAPIDJSON_DIR rapidjson/reader.h REQUIRED)

add_library(tracelet-cli-test-support STATIC run.cpp)
target_include_directories(tracelet-cli-test-support SYSTEM PUBLIC ${TRACELET_RAPIDJSON_DIR})
if(TRACELET_SANITIZE MATCHES undefined AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # RapidJSON 1.1.0 adds to a null pointer to learn that its stack is not yet allocated.
  target_compile_options(tracelet-cli-test-support INTERFACE -fno-sanitize=pointer-overflow)
endif()
target_link_libraries(tracelet-cli-test-support PUBLIC tracelet-test-support)
target_precompile_headers(tracelet-cli-test-support REUSE_FROM tracelet-test-headers)
target_include_directories(tracelet-cli-test-support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tracelet-cli-test-support PUBLIC
  TRACELET_COMMAND_DIR="$<TARGET_FILE_DIR:tracelet-cli>"
  TRACELET_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
  TRACELET_SHARED_DIR="${TRACELET_SHARED_DIR}")
add_dependencies(tracelet-cli-test-support tracelet-cli)

add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples/runtime runtime)
add_executable(log-tensors programs/log_tensors.cpp)
target_link_libraries(log-tensors PRIVATE tracelet::compiled)
add_executable(sites programs/sites.cpp)
target_link_libraries(sites PRIVATE tracelet::compiled)

tracelet_add_suite(cli summary.cpp ops.cpp convert.cpp references.cpp formats.cpp images.cpp inputs.cpp notes.cpp diff.cpp merge.cpp
                   tensors.cpp combinations.cpp compatibility.cpp windows.cpp selection.cpp flatten.cpp gate.cpp costs.cpp sites.cpp)
target_sources(test-cli PRIVATE causes/slowest.cpp causes/critical_path.cpp device/gpu.cpp device/answers.cpp device/producers.cpp archives.cpp)
add_dependencies(test-cli example-feeder)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples/server server)
  target_sources(test-cli PRIVATE servers.cpp journals.cpp operators.cpp causes/record.cpp causes/follow.cpp
                 parts.cpp compare.cpp)
  add_executable(run-steps programs/run_steps.cpp)
  target_link_libraries(run-steps PRIVATE tracelet::compiled)
  add_executable(requests programs/requests.cpp)
  target_link_libraries(requests PRIVATE tracelet::compiled)
  add_executable(sampled programs/sampled.cpp)
  target_link_libraries(sampled PRIVATE Threads::Threads)
  add_dependencies(test-cli example-server example-flight-recorder example-load run-steps sampled
                   requests tracelet-ggml example-batching)
endif()
add_dependencies(test-cli example-runtime log-tensors sites)
target_link_libraries(test-cli PRIVATE tracelet-cli-test-support tracelet-analysis-internals)
tracelet_add_command_test(cli test-cli --test-suite-exclude=shared,mpi,perf)
find_program(TRACELET_PERF perf)
tracelet_add_test_if(TRACELET_PERF cli-perf test-cli --test-suite=perf)
tracelet_add_test_if(TRACELET_SHARED_DIR cli-shared test-cli --test-suite=shared)

# The system's own Python comes first, since that is the one with the system's NumPy.
find_program(TRACELET_PYTHON python3 HINTS /usr/bin)
tracelet_add_test_if(TRACELET_PYTHON cli-numpy ${TRACELET_PYTHON}
                     ${CMAKE_CURRENT_SOURCE_DIR}/against_numpy.py $<TARGET_FILE_DIR:tracelet-cli>)

# The test gives Open MPI's options. The sanitizers would report that library's own leaks.
find_package(PkgConfig QUIET)
find_program(TRACELET_MPIRUN mpirun)
if(PKG_CONFIG_FOUND AND TRACELET_MPIRUN AND NOT TRACELET_SANITIZE)
  pkg_check_modules(OPEN_MPI QUIET IMPORTED_TARGET ompi-c)
endif()
if(OPEN_MPI_FOUND)
  add_executable(mpi-ranks programs/ranks.cpp)
  target_compile_definitions(mpi-ranks PRIVATE OMPI_SKIP_MPICXX)
  target_link_libraries(mpi-ranks PRIVATE tracelet::compiled PkgConfig::OPEN_MPI)
  add_dependencies(test-cli mpi-ranks)
endif()
tracelet_add_test_if(OPEN_MPI_FOUND cli-mpi test-cli --test-suite=mpi)

tracelet_sanitize(test-cli TESTS cli cli-shared cli-numpy)
tracelet_batch(test-cli 12)
