# Fails if a header includes one of a later layer. Needs -DROOT=the project.

cmake_minimum_required(VERSION 3.21)

# Folders that share a line do not include each other. The top-level headers count as `tracer`, but
# for the `umbrella` ones, which only include others.
set(layers base platform event record "clock|filter|storage|output" stats io format chunks decode
           runtime analysis blueprint tracer utilities c_api umbrella)

# Sets `folder` and its `layer`.
function(place header)
  set(folder tracer)
  if(header MATCHES "^([^/]+)/")
    set(folder ${CMAKE_MATCH_1})
  elseif(header MATCHES "^(tracelet|core|recording).hpp$")
    set(folder umbrella)
  endif()
  set(folder ${folder} PARENT_SCOPE)
  set(layer 0)
  foreach(names IN LISTS layers)
    if(folder MATCHES "^(${names})$")
      set(layer ${layer} PARENT_SCOPE)
      return()
    endif()
    math(EXPR layer "${layer} + 1")
  endforeach()
  message(FATAL_ERROR "${header} is in no layer")
endfunction()

set(checked 0)
file(GLOB_RECURSE headers RELATIVE ${ROOT}/include/tracelet ${ROOT}/include/tracelet/*)
foreach(header IN LISTS headers)
  place(${header})
  set(own_folder ${folder})
  set(own_layer ${layer})
  file(STRINGS ${ROOT}/include/tracelet/${header} lines REGEX "^ *# *include *(<tracelet/|\")")
  foreach(line IN LISTS lines)
    if(NOT line MATCHES "<tracelet/([^>]+)>")
      message(SEND_ERROR "${header}: write <tracelet/...> in ${line}")
      continue()
    endif()
    set(included ${CMAKE_MATCH_1})
    place(${included})
    math(EXPR checked "${checked} + 1")
    if(NOT folder STREQUAL own_folder AND layer GREATER_EQUAL own_layer)
      message(SEND_ERROR "${header} includes ${included}, of a layer that is not below it")
    elseif(own_folder STREQUAL analysis AND folder STREQUAL runtime)
      message(SEND_ERROR "${header} includes ${included}: reading needs no tracer")
    elseif(own_folder MATCHES "^(blueprint|tracer|utilities|c_api|umbrella)$"
           AND folder MATCHES "^(io|format|chunks|decode|runtime|analysis)$"
           AND NOT "${header} ${included}" MATCHES "^(tracelet|core).hpp runtime/(factories|implement)")
      message(SEND_ERROR "${header} includes ${included}, which a file that only records would parse")
    endif()
  endforeach()
endforeach()
if(checked EQUAL 0)
  message(FATAL_ERROR "found no includes to check")
endif()
