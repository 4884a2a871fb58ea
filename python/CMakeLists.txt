if(NOT TARGET tracelet-cli OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  message(FATAL_ERROR "tracelet: the Python package needs Linux, and TRACELET_BUILD_CLI")
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The package as it is installed, so that PYTHONPATH can name this build's folder.
set(package ${CMAKE_CURRENT_BINARY_DIR}/tracelet)
file(GLOB sources CONFIGURE_DEPENDS tracelet/*.*)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/single_include ${package}/include SYMBOLIC)

# Two modules, so that a program which only records loads no reader.
nanobind_add_module(_record NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN tracelet src/record/module.cpp)
nanobind_add_module(_read NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN tracelet src/read/module.cpp)
target_link_libraries(_record PRIVATE tracelet::tracelet ${CMAKE_DL_LIBS})
target_compile_definitions(_record PRIVATE TRACELET_DETAIL_ALL_FORMATS)
target_link_libraries(_read PRIVATE tracelet-analysis-internals)
target_link_options(_read PRIVATE -Wl,--exclude-libs,ALL)
foreach(module _record _read)
  target_include_directories(${module} PRIVATE src)
  set_target_properties(${module} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
endforeach()
# nanobind's own sources are not ours to judge.
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(nanobind-static PRIVATE -w)

if(SKBUILD)
  install(TARGETS _record _read LIBRARY DESTINATION tracelet)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/single_include/ DESTINATION tracelet/include)
  install(TARGETS tracelet-cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
  if(TARGET tracelet-nvtx)
    install(TARGETS tracelet-nvtx LIBRARY DESTINATION ${SKBUILD_DATA_DIR}/lib)
  endif()
endif()
