# The engine in one file, or one library, and the tracers in others.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING)
  return()
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
link_libraries(tracelet::tracelet ${CMAKE_DL_LIBS})

add_library(shared-engine SHARED engine.cpp)
add_executable(every-call every_call.cpp only_records.cpp)
target_link_libraries(every-call PRIVATE shared-engine)

add_library(guest MODULE guest.cpp)
set_target_properties(guest PROPERTIES PREFIX "")
target_link_libraries(guest PRIVATE shared-engine)
# With GCC's unique symbols a library is never really unloaded.
target_compile_options(guest PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
add_executable(guest-host guest_host.cpp)
target_link_libraries(guest-host PRIVATE shared-engine)

add_library(without-engine OBJECT only_records.cpp)
set_target_properties(without-engine PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_test(NAME compiled-once COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${CMAKE_CURRENT_BINARY_DIR}
                                    ${CMAKE_CXX_COMPILER} $<TARGET_OBJECTS:without-engine>)
