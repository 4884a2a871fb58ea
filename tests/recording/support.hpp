#pragma once

#include <thread>
#include <tracelet/tracelet.hpp>

#include "child.hpp"
#include "trace.hpp"

namespace test {

using namespace tracelet;

/// Its times are those that the test sets.
template <class... Policies>
using timed_with = tracer<clock::manual, Policies...>;
using timed = timed_with<>;
using plain = tracer<>;

inline void pass(std::uint64_t ns) { clock::manual::advance(ns); }

/// A child that waits for ever is killed.
void wait_until(auto const& holds) {
  while (!holds()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// Runs `body(i)` on `count` threads at once.
void in_threads(int count, auto const& body) {
  std::vector<std::thread> threads;
  threads.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) threads.emplace_back(body, i);
  for (std::thread& thread : threads) thread.join();
}

/// Spans named "work" whose argument "i" counts from `first`.
template <class T>
void record_numbered(int count, int first = 0) {
  for (int i = first; i < first + count; ++i) TRACELET_SCOPE(T, "work", arg<"i">(i));
}

/// Whether each thread's "work" spans have consecutive numbers.
inline bool is_unbroken(trace_file const& file) {
  std::map<std::int64_t, std::int64_t> last;
  for (item const& span : file.items) {
    if (span.name != "work") continue;
    auto const [known, is_first] = last.emplace(span.tid, span.number("i"));
    if (!is_first && ++known->second != span.number("i")) return false;
  }
  return true;
}

/// The text between the brackets of an argument that is a list.
inline std::string list_in(item const& span, std::string const& key) {
  std::size_t const at = span.args.find('"' + key + "\":[");
  REQUIRE(at != std::string::npos);
  std::size_t const first = at + key.size() + 4;
  return span.args.substr(first, span.args.find(']', first) - first);
}

inline std::int64_t count_of(trace_file const& file) {
  return static_cast<std::int64_t>(file.items.size());
}

}  // namespace test
