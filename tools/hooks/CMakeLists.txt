# The libraries that `tracelet record` loads into a program.

if(TRACELET_BUILD_NVTX)
  add_subdirectory(nvtx)
endif()
if(NOT TRACELET_BUILD_CLI)
  return()
endif()

# Those of --operators. The folder is as it is installed, and goes on PYTHONPATH.
set(folder ${PROJECT_BINARY_DIR}/lib/tracelet)
file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/tracelet/_hooks/*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME)
  configure_file(${script} ${folder}/tracelet_hooks/${name} COPYONLY)
endforeach()
configure_file(python/sitecustomize.py ${folder}/sitecustomize.py COPYONLY)

add_library(tracelet-operators MODULE ggml/graphs.cpp python/calls.cpp torch/operators.cpp)
tracelet_batch(tracelet-operators 0)
target_link_libraries(tracelet-operators PRIVATE tracelet::tracelet ${CMAKE_DL_LIBS})
target_compile_definitions(tracelet-operators PRIVATE TRACELET_DETAIL_ALL_FORMATS)
# A runtime may call it to the program's very end.
target_link_options(tracelet-operators PRIVATE -Wl,-z,nodelete)

# It is loaded first, into every process. So it must not bring a C++ library of its own choosing.
add_library(tracelet-ggml MODULE ggml/interpose.cpp)
target_compile_features(tracelet-ggml PRIVATE cxx_std_20)
target_compile_options(tracelet-ggml PRIVATE -fno-exceptions -funwind-tables -fno-threadsafe-statics
                       -ftls-model=initial-exec)
target_link_libraries(tracelet-ggml PRIVATE ${CMAKE_DL_LIBS})
target_link_options(tracelet-ggml PRIVATE -Wl,--as-needed)
add_dependencies(tracelet-ggml tracelet-operators)

if(TRACELET_SANITIZE) # the programs that load them have no sanitizer's library
  foreach(library tracelet-operators tracelet-ggml)
    target_compile_options(${library} PRIVATE -fno-sanitize=all)
    target_link_options(${library} PRIVATE -fno-sanitize=all)
  endforeach()
endif()

set_target_properties(tracelet-operators tracelet-ggml PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${folder}/tracelet_hooks INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR}
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# tracelet_install_hooks(LIBRARIES): what `record` looks for in that folder.
function(tracelet_install_hooks libraries)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/tracelet DESTINATION ${libraries}
          FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
  install(TARGETS tracelet-operators tracelet-ggml
          LIBRARY DESTINATION ${libraries}/tracelet/tracelet_hooks)
endfunction()
