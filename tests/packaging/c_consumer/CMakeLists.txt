# A user's project that enables only C. With -DSOURCE, tracelet is a subproject.
cmake_minimum_required(VERSION 3.21)
project(app LANGUAGES C)

if(SOURCE)
  add_subdirectory(${SOURCE} tracelet)
else()
  find_package(tracelet 0.2 REQUIRED)
endif()

add_executable(app first.c)
target_link_libraries(app PRIVATE tracelet::c)
