add_executable(tracelet-demo main.cpp)
target_link_libraries(tracelet-demo PRIVATE tracelet::compiled)
