# A user's project. -DMETHOD says how it gets tracelet, and -DSOURCE where from.
cmake_minimum_required(VERSION 3.21)
project(app LANGUAGES CXX)
enable_testing()

if(METHOD STREQUAL "find-package")
  find_package(tracelet 0.1 REQUIRED)
elseif(METHOD STREQUAL "analysis")
  find_package(tracelet 0.1 REQUIRED COMPONENTS analysis)
  add_executable(reader reader.cpp)
  target_link_libraries(reader PRIVATE tracelet::analysis)
elseif(METHOD STREQUAL "fetch-content")
  include(FetchContent)
  FetchContent_Declare(tracelet GIT_REPOSITORY ${SOURCE} GIT_TAG main)
  FetchContent_MakeAvailable(tracelet)
else()
  add_subdirectory(${SOURCE} tracelet)
endif()

get_target_property(links tracelet::tracelet INTERFACE_LINK_LIBRARIES)
if(EXPECT_BOOST AND NOT links MATCHES Boost::headers)
  message(FATAL_ERROR "Boost is there, but was not passed on")
endif()

add_executable(app app.cpp)
target_link_libraries(app PRIVATE tracelet::tracelet)

add_executable(app-compiled EXCLUDE_FROM_ALL app.cpp)
target_link_libraries(app-compiled PRIVATE tracelet::compiled)
