#pragma once

#include <cstdint>
#include <tracelet/tracelet.hpp>

#include "harness/opaque.hpp"

// The loops that are both timed and counted. Each records `count` spans into the tracer `T`.

namespace bench {

template <class T>
[[gnu::noinline]] void empty_spans(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    TRACELET_SCOPE(T, "empty");
    unknown_work();
  }
}

template <class T>
[[gnu::noinline]] void two_integers(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    TRACELET_SCOPE(T, "integers", tracelet::arg<"row">(static_cast<int>(i)),
                   tracelet::arg<"rows">(static_cast<int>(count)));
    unknown_work();
  }
}

template <class T>
[[gnu::noinline]] void parts(std::int64_t count) {
  static tracelet::span_context whole;  // in memory, as a request's would be
  whole.id = static_cast<std::uint64_t>(count);
  for (std::int64_t i = 0; i < count; ++i) {
    TRACELET_SCOPE(T, "part", tracelet::part_of(whole));
    unknown_work();
  }
}

template <class T>
[[gnu::noinline]] void wholes(std::int64_t count) {
  static tracelet::span_context volatile taken;
  for (std::int64_t i = 0; i < count; ++i) {
    TRACELET_SPAN(whole, T, "whole");
    taken.id = whole.context().id;
    unknown_work();
  }
}

template <class T>
[[gnu::noinline]] void run_time_names(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    TRACELET_SCOPE_DYNAMIC(T, run_time_name());
    unknown_work();
  }
}

template <class T>
[[gnu::noinline]] void interned_names(std::int64_t count) {
  static tracelet::name name;  // in memory, as an operator's would be
  name = T::intern(run_time_name());
  for (std::int64_t i = 0; i < count; ++i) {
    TRACELET_SCOPE_DYNAMIC(T, name);
    unknown_work();
  }
}

/// An operator of a graph, as a runtime holds it.
struct graph_node {
  tracelet::name name;
  std::int32_t shape[4];
};

template <class T>
[[gnu::noinline]] void operator_spans(std::int64_t count) {
  using tracelet::arg;
  static graph_node node;
  node = {T::intern(run_time_name()), {4096, 32, 1, 1}};
  for (std::int64_t i = 0; i < count; ++i) {
    TRACELET_SCOPE_DYNAMIC(T, node.name, arg<"ne0">(node.shape[0]), arg<"ne1">(node.shape[1]),
                           arg<"ne2">(node.shape[2]), arg<"ne3">(node.shape[3]));
    unknown_work();
  }
}

/// Names as C strings, whose length must be found too.
template <class T>
[[gnu::noinline]] void c_string_names(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) {
    TRACELET_SCOPE_DYNAMIC(T, run_time_name().data());
    unknown_work();
  }
}

template <class T>
[[gnu::noinline]] void phases(std::int64_t count) {
  TRACELET_SPAN(phase, T, "first");
  for (std::int64_t i = 1; i < count; ++i) {
    unknown_work();
    TRACELET_NEXT(phase, "next");
  }
}

template <class T>
[[gnu::noinline]] static void traced_function() {
  TRACELET_SCOPE(T, "function");
  unknown_work();
}

/// Here the compiler can move nothing out of the loop, such as finding the thread's storage.
template <class T>
[[gnu::noinline]] void traced_calls(std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) traced_function<T>();
}

}  // namespace bench
