nanobind_add_module(kernels NB_SUPPRESS_WARNINGS kernels.cpp)
target_link_libraries(kernels PRIVATE tracelet::tracelet)
