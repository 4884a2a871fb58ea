# Gives the target `user` the engine, as a static library that is built only if something links it.
# An installed copy does this too, so that the engine gets the flags of the project that uses it.
function(tracelet_add_engine user source)
  add_library(tracelet-engine STATIC EXCLUDE_FROM_ALL ${source})
  set_target_properties(tracelet-engine PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(tracelet-engine PRIVATE tracelet::tracelet)
  # So that a link with --gc-sections drops the writers that no tracer names.
  target_compile_options(tracelet-engine PRIVATE
                         $<$<CXX_COMPILER_ID:GNU,Clang>:-ffunction-sections -fdata-sections>)
  target_link_libraries(${user} INTERFACE $<BUILD_INTERFACE:tracelet-engine>)
endfunction()
