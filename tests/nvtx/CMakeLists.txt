if(NOT TARGET tracelet-nvtx OR NOT TARGET tracelet-cli-test-support)
  return()
endif()

# Neither knows of tracelet. Each module has a copy of NVTX's state.
add_library(nvtx-module SHARED module.cpp)
add_executable(nvtx-program program.cpp)
target_include_directories(nvtx-module SYSTEM PUBLIC ${TRACELET_NVTX_DIR})
target_link_libraries(nvtx-module PUBLIC ${CMAKE_DL_LIBS})
target_link_libraries(nvtx-program PRIVATE nvtx-module Threads::Threads)

tracelet_add_test(nvtx nvtx_test.cpp)
target_link_libraries(test-nvtx PRIVATE tracelet-cli-test-support)
add_dependencies(test-nvtx nvtx-program tracelet-nvtx)

if(EXISTS ${TRACELET_NVTX_DIR}/nvtx3/nvToolsExtPayload.h)
  add_executable(nvtx-payloads payloads.cpp)
  target_include_directories(nvtx-payloads SYSTEM PRIVATE ${TRACELET_NVTX_DIR})
  target_link_libraries(nvtx-payloads PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(test-nvtx nvtx-payloads)
endif()
