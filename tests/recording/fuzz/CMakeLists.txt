tracelet_add_fuzzer(mapped tracelet::tracelet)
if(TARGET tracelet::isal)
  tracelet_add_fuzzer(image "tracelet::tracelet;tracelet::isal;fmt::fmt")
endif()
