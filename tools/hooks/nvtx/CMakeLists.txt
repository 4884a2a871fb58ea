find_path(TRACELET_NVTX_DIR nvtx3/nvToolsExt.h
          PATHS ENV CUDA_HOME ENV CUDA_PATH ENV CONDA_PREFIX /usr/local/cuda PATH_SUFFIXES include)
if(NOT TRACELET_NVTX_DIR)
  message(STATUS "tracelet: no NVTX headers, so tracelet-nvtx is not built")
  return()
endif()

add_library(tracelet-nvtx MODULE injection.cpp)
set_target_properties(tracelet-nvtx PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(tracelet-nvtx PRIVATE ..)
target_include_directories(tracelet-nvtx SYSTEM PRIVATE ${TRACELET_NVTX_DIR})
target_link_libraries(tracelet-nvtx PRIVATE tracelet::tracelet)
target_compile_definitions(tracelet-nvtx PRIVATE TRACELET_DETAIL_ALL_FORMATS)
# Other modules still call it after the one that loaded it has gone.
target_link_options(tracelet-nvtx PRIVATE -Wl,-z,nodelete)
