# Fails if the single header lacks the licence, or holds part of analysis/ or executorch/.
# Needs -DSOURCE=the project.

cmake_minimum_required(VERSION 3.21)

file(READ ${SOURCE}/single_include/tracelet/tracelet.hpp header)
file(READ ${SOURCE}/LICENSE licence)
string(FIND "${header}" "/*\n${licence}*/" position)
if(NOT position EQUAL 0)
  message(FATAL_ERROR "it does not start with the licence")
endif()
if(NOT header MATCHES "\n// record/recorder.hpp\n")
  message(FATAL_ERROR "its parts are not named as this test expects")
endif()
if(header MATCHES "\n// (analysis/|executorch)[^\n]*|#include <tracelet/[^\n]*")
  message(FATAL_ERROR "it holds ${CMAKE_MATCH_0}")
endif()
