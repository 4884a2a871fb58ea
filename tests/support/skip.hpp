#pragma once

#include <string_view>

namespace test {

/// Says that a check was left out, which fails CI unless .ci/allowed-skips lists it. A whole case
/// uses `doctest::skip` instead.
void report_skip(std::string_view what);

}  // namespace test
