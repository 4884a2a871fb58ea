#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define small char

#include "places.hpp"

TRACELET_DEFINE(trace);

void other_file() { in_two_files(); }
