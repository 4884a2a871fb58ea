# Finds what tracelet::analysis links: for its own build, and again for a program that uses an
# installed copy. `tracelet_analysis_lacks` names what is missing.

find_package(fmt 9 CONFIG QUIET)
find_package(simdjson 3 CONFIG QUIET)
find_package(LibArchive 3.4 QUIET)
find_path(TRACELET_ISAL_DIR isa-l/igzip_lib.h)
find_library(TRACELET_ISAL isal)
if(TRACELET_ISAL_DIR AND TRACELET_ISAL AND NOT TARGET tracelet::isal)
  add_library(tracelet::isal UNKNOWN IMPORTED)
  set_target_properties(tracelet::isal PROPERTIES IMPORTED_LOCATION ${TRACELET_ISAL}
                        INTERFACE_INCLUDE_DIRECTORIES ${TRACELET_ISAL_DIR})
endif()

set(tracelet_analysis_lacks)
foreach(tracelet_target fmt::fmt simdjson::simdjson LibArchive::LibArchive tracelet::isal)
  if(NOT TARGET ${tracelet_target})
    string(REGEX REPLACE ".*::" "" tracelet_target ${tracelet_target})
    list(APPEND tracelet_analysis_lacks ${tracelet_target})
  endif()
endforeach()
list(JOIN tracelet_analysis_lacks ", " tracelet_analysis_lacks)
