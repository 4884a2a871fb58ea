tracelet_add_fuzzer(mapped tracelet::tracelet)
tracelet_add_fuzzer(image "tracelet::tracelet;ZLIB::ZLIB")
