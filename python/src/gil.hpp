#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <concepts>
#include <exception>

namespace tracelet::python {

/// For code that may take the GIL. At exit, CPython ends a daemon thread that does so by unwinding
/// it, which would abort the program at our first `noexcept`. So the thread sleeps for good
/// instead.
template <std::invocable Work>
decltype(auto) surviving_exit(Work const& work) {
  try {
    return work();
  } catch (abi::__forced_unwind const&) {
    for (;;) ::pause();
  }
}

void without_gil(std::invocable auto const& work) {
  std::exception_ptr failure;
  PyThreadState* const state = PyEval_SaveThread();
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  surviving_exit([state] { PyEval_RestoreThread(state); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tracelet::python
