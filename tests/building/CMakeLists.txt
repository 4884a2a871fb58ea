tracelet_add_command_test(layers ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P
                          ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

# These tests run compilers and binutils, and read ELF objects.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING)
  tracelet_skip_test(building "needs Linux and a native compiler")
  return()
endif()

tracelet_add_suite(building compile_test.cpp)
target_compile_definitions(test-building PRIVATE INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include"
                                                 SOURCES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/sources")

foreach(compiler g++ clang++)
  add_test(NAME building-${compiler}
           COMMAND sh -c "command -v ${compiler} || exit 77; COMPILER=${compiler} exec \"$0\""
                   $<TARGET_FILE:test-building>)
  set_tests_properties(building-${compiler} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 COST 100)
endforeach()
