#pragma once

// Expands `X(digits)` for many different digits, which makes as many different sites.

#define BENCH_10(X, n) \
  X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)

// clang-format off
#define BENCH_100(X, n)                                                                     \
  BENCH_10(X, n##0) BENCH_10(X, n##1) BENCH_10(X, n##2) BENCH_10(X, n##3) BENCH_10(X, n##4) \
  BENCH_10(X, n##5) BENCH_10(X, n##6) BENCH_10(X, n##7) BENCH_10(X, n##8) BENCH_10(X, n##9)

#define BENCH_1000(X, n)                                                                         \
  BENCH_100(X, n##0) BENCH_100(X, n##1) BENCH_100(X, n##2) BENCH_100(X, n##3) BENCH_100(X, n##4) \
  BENCH_100(X, n##5) BENCH_100(X, n##6) BENCH_100(X, n##7) BENCH_100(X, n##8) BENCH_100(X, n##9)
// clang-format on
