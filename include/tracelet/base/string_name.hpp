#pragma once

// The name `std::string`, for templates that use it only when their caller has <string>. That
// header would be a quarter of the time that core.hpp takes to compile.

#include <iosfwd>

// These two libraries declare it in <iosfwd>.
#if !defined(__GLIBCXX__) && !defined(_LIBCPP_VERSION)
#include <string>
#endif
