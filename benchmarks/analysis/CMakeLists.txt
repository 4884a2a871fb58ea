if(NOT TARGET tracelet::analysis)
  return()
endif()

add_executable(benchmark-nested nested.cpp)
target_link_libraries(benchmark-nested PRIVATE tracelet::compiled)
add_executable(benchmark-reader ${PROJECT_SOURCE_DIR}/tests/agreement/reader.cpp)
target_link_libraries(benchmark-reader PRIVATE tracelet::analysis)
add_executable(benchmark-simdjson simdjson.cpp)
target_link_libraries(benchmark-simdjson PRIVATE simdjson::simdjson)
add_custom_target(benchmark-analysis
                  DEPENDS tracelet-cli benchmark-nested benchmark-reader benchmark-simdjson)

add_custom_target(benchmark-shapes DEPENDS tracelet-cli)
if(TARGET tracelet-ggml)
  add_custom_target(benchmark-llama DEPENDS tracelet-cli tracelet-ggml)
endif()

add_executable(benchmark-verdicts verdicts.cpp)
target_include_directories(benchmark-verdicts PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(benchmark-verdicts PRIVATE tracelet-analysis-internals)

if(TARGET _record)
  add_custom_target(benchmark-python)
  add_dependencies(benchmark-python _record _read tracelet-ggml)
endif()
