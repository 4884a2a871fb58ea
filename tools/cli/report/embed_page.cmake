# Makes report/page.hpp in the build tree from page.html and the files that it includes. A change
# to any of them makes the next build run this again.

# read_part(NAME VARIABLE): the file, without the comments that are only for its maintainers.
function(read_part name variable)
  set(path ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(REGEX REPLACE "^/\\*\\*[^\n]*\n\n" "" text "${text}")
  string(REGEX REPLACE "<!--[^\n]*-->\n" "" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

function(embed_page header)
  read_part(page.html page)
  # HTML implies these tags; only the linter needs them.
  string(REGEX REPLACE "</?(head|body)>\n" "" page "${page}")
  string(REGEX MATCHALL "/\\* include [^ ]+ \\*/\n" directives "${page}")
  foreach(directive IN LISTS directives)
    string(REGEX MATCH "include ([^ ]+)" ignored "${directive}")
    read_part(${CMAKE_MATCH_1} part)
    # A new literal for each, since MSVC limits their size.
    string(REPLACE "${directive}" ")page\" R\"page(${part}" page "${page}")
  endforeach()
  if(NOT page MATCHES "^(.*>)\"data\"(</script>.*)$")
    message(FATAL_ERROR "page.html has no place for the data")
  endif()
  set(before_data "${CMAKE_MATCH_1}")
  set(after_data "${CMAKE_MATCH_2}")
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page.hpp.in ${header} @ONLY)
endfunction()
