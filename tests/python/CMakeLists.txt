if(NOT TARGET _record)
  return()
endif()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples/python example)

tracelet_add_command_test(python ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
  ${CMAKE_CURRENT_SOURCE_DIR} --ignore ${CMAKE_CURRENT_SOURCE_DIR}/test_spark.py)
set_tests_properties(python PROPERTIES COST 40 ENVIRONMENT
  "PYTHONPATH=$<TARGET_FILE_DIR:_record>/..:$<TARGET_FILE_DIR:kernels>;PATH=$<TARGET_FILE_DIR:tracelet-cli>:$ENV{PATH}")
