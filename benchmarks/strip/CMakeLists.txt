# A program of 1,000 checks, with and without their messages. It is generated, because each check
# needs a line of its own: those of one macro would share their code once stripped.
set(functions "")
set(calls "")
foreach(n RANGE 1 250)
  string(APPEND functions "
[[gnu::noinline]] int operator_${n}(operand const& a, operand const& b) {
  TRACELET_CHECK(a.rank == ${n} % 4, \"operator_${n}: the input has the wrong rank: \", a.rank);
  TRACELET_CHECK(a.shape == b.shape, \"operator_${n}: shapes \", a.shape, \" and \", b.shape, \" differ\");
  TRACELET_CHECK(b.scale > ${n}, \"operator_${n}: the scale of \", b.name, \" is \", b.scale);
  TRACELET_CHECK(!a.name.empty(), \"operator_${n}: the input has no name\");
  return a.rank + ${n};
}
")
  string(APPEND calls "  if (argc == ${n}) return operator_${n}(input, input);\n")
endforeach()
configure_file(checks.cpp.in checks.cpp @ONLY)

add_custom_target(benchmark-strip)
foreach(messages kept stripped)
  add_executable(benchmark-checks-${messages} ${CMAKE_CURRENT_BINARY_DIR}/checks.cpp)
  target_link_libraries(benchmark-checks-${messages} PRIVATE tracelet::tracelet)
  add_dependencies(benchmark-strip benchmark-checks-${messages})
endforeach()
target_compile_definitions(benchmark-checks-stripped PRIVATE TRACELET_STRIP_MESSAGES)
# The generated source is no part of what the linters read.
set_target_properties(benchmark-checks-kept benchmark-checks-stripped
                      PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
