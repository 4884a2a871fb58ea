find_package(CLI11 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
# RapidJSON's own CMake package differs from one distribution to the next.
find_path(TRACELET_RAPIDJSON_DIR rapidjson/reader.h REQUIRED)

# What a program needs to include tracelet/analysis/.
add_library(tracelet-analysis INTERFACE)
add_library(tracelet::analysis ALIAS tracelet-analysis)
target_include_directories(tracelet-analysis SYSTEM INTERFACE
                           $<BUILD_INTERFACE:${TRACELET_RAPIDJSON_DIR}>)
target_link_libraries(tracelet-analysis INTERFACE tracelet::tracelet ZLIB::ZLIB)
if(TRACELET_SANITIZE MATCHES undefined AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # RapidJSON 1.1.0 adds to a null pointer to learn that its stack is not yet allocated.
  target_compile_options(tracelet-analysis INTERFACE -fno-sanitize=pointer-overflow)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tracelet-cli ${sources})
set_target_properties(tracelet-cli PROPERTIES OUTPUT_NAME tracelet UNITY_BUILD "${TRACELET_UNITY}")
target_link_libraries(tracelet-cli PRIVATE tracelet::analysis CLI11::CLI11)

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # Optimizing CLI11 triples this file's build time, and it runs once.
  set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
