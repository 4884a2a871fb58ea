if(TARGET tracelet::analysis)
  add_executable(benchmark-analysis ops.cpp)
  target_link_libraries(benchmark-analysis PRIVATE tracelet-cli-core benchmark::benchmark)
endif()
