# tracelet::c: the C functions for the default tracer, as a static library.

add_library(tracelet-c-library STATIC ${CMAKE_CURRENT_LIST_DIR}/c_library.cpp)
set_target_properties(tracelet-c-library PROPERTIES
  OUTPUT_NAME tracelet_c DEBUG_POSTFIX ""
  POSITION_INDEPENDENT_CODE ON EXCLUDE_FROM_ALL $<NOT:$<BOOL:${TRACELET_BUILD_C}>>)
target_link_libraries(tracelet-c-library PRIVATE tracelet)

# What a C compiler must be told to link, and a C++ compiler knows.
set(c_library_needs ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER c_library_needs INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|c\\+\\+abi|m)$")
list(REMOVE_DUPLICATES c_library_needs)

# Users link the library's file, not its target. That would pass on C++20, and ask for C++'s link
# rules in a project that has enabled only C.
add_library(tracelet-c INTERFACE)
add_library(tracelet::c ALIAS tracelet-c)
add_dependencies(tracelet-c tracelet-c-library)
target_include_directories(tracelet-c INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# C++20 files share the library's trace only if they have its settings.
target_compile_definitions(tracelet-c INTERFACE $<$<BOOL:${TRACELET_WITH_ZLIB}>:TRACELET_ZLIB>)
target_link_libraries(tracelet-c INTERFACE $<BUILD_INTERFACE:$<TARGET_FILE:tracelet-c-library>>)

if(TRACELET_BUILD_C AND TRACELET_INSTALL)
  include(GNUInstallDirs)
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_LIBDIR BASE_DIRECTORY "/PREFIX" OUTPUT_VARIABLE folder)
  string(REGEX REPLACE "^/PREFIX" "$<INSTALL_PREFIX>" folder "${folder}")
  set(file ${CMAKE_STATIC_LIBRARY_PREFIX}tracelet_c${CMAKE_STATIC_LIBRARY_SUFFIX})
  target_link_libraries(tracelet-c INTERFACE $<INSTALL_INTERFACE:${folder}/${file}>)
endif()

target_link_libraries(tracelet-c INTERFACE ${c_library_needs} Threads::Threads
                                           $<$<BOOL:${TRACELET_WITH_ZLIB}>:ZLIB::ZLIB>)
