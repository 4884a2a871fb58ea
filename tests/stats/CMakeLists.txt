tracelet_add_test(stats live_totals.cpp)
tracelet_sanitize(test-stats TESTS stats)
