tracelet_add_fuzzer(mapped tracelet::tracelet)
if(TARGET fmt::fmt)
  tracelet_add_fuzzer(image "tracelet::tracelet;fmt::fmt")
endif()
