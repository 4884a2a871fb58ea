tracelet_add_test(stats live_totals.cpp)
