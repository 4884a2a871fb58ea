add_executable(example-runtime main.cpp)
target_link_libraries(example-runtime PRIVATE tracelet::compiled)
