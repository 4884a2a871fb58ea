# Tries the amalgamator on a small tree. Needs -DSOURCE=the project, -DTREE=a scratch folder and
# -DCXX=a compiler.

cmake_minimum_required(VERSION 3.21)

set(headers ${TREE}/include/tracelet)
file(REMOVE_RECURSE ${TREE})
file(WRITE ${TREE}/LICENSE "The licence\n")
file(WRITE ${headers}/base.hpp "#pragma once\nbase; [\\n\${text}\n")
file(WRITE ${headers}/left.hpp "#pragma once\n#include <tracelet/base.hpp>\nleft\n")
file(WRITE ${headers}/core.hpp "#include <tracelet/left.hpp>\n")
file(WRITE ${headers}/tracelet.h "#pragma once\n#include <tracelet/base.hpp>\n")
file(WRITE ${headers}/tracelet.hpp [[
#pragma once
#if CHOICE == 1
#include <tracelet/left.hpp>
#elif CHOICE == 2
#ifdef NEVER
#include <tracelet/base.hpp>
#endif
second
#else
#include <tracelet/base.hpp>
third
#endif
#include <tracelet/left.hpp>  // again
#include <tracelet/base.hpp>
last
]])

function(amalgamate expected_status)
  execute_process(COMMAND ${CMAKE_COMMAND} -DROOT=${TREE} ${ARGN} -P ${SOURCE}/tools/amalgamate.cmake
                  RESULT_VARIABLE status ERROR_VARIABLE said)
  if(NOT status EQUAL expected_status)
    message(FATAL_ERROR "status ${status} with '${ARGN}': ${said}")
  endif()
endfunction()

function(preprocess folder choice)
  execute_process(COMMAND ${CXX} -E -P -DCHOICE=${choice} -I${TREE}/${folder}
                          -include tracelet/tracelet.hpp -x c++ /dev/null
                  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "[ \n]+" " " text " ${text} ")
  set(from_${folder} "${text}" PARENT_SCOPE)
endfunction()

amalgamate(1 -DCHECK=ON)
amalgamate(0)
amalgamate(0 -DCHECK=ON)
foreach(choice 1 2 3)
  preprocess(include ${choice})
  preprocess(single_include ${choice})
  if(NOT from_include MATCHES "base.*left.*last" OR NOT from_include STREQUAL from_single_include)
    message(FATAL_ERROR "choice ${choice}: '${from_single_include}' is not '${from_include}'")
  endif()
endforeach()

file(APPEND ${headers}/base.hpp "changed\n")
amalgamate(1 -DCHECK=ON)
