find_package(benchmark REQUIRED)

if(TRACELET_BUILD_TESTS)
  message(STATUS "The engine has the tests' assertions here; take figures with tools/bench")
endif()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
