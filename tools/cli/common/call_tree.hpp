#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/analysis/spans/span_table.hpp>
#include <tracelet/stats/span_totals.hpp>
#include <vector>

#include "common/library.hpp"

namespace tracelet::cli {

/// The spans that were reached through the same chain of names, on any thread.
struct call_node {
  std::string_view name;
  std::uint32_t parent;
  std::uint32_t depth;
  span_place place;
  bool is_used = false;      // by a counted call, its own or one below it
  bool is_function = false;  // then its calls are samples
  std::uint64_t calls = 0;
  std::int64_t total_ns = 0, self_ns = 0;
};

/// The call tree of any number of traces. A parent has a lower number than its children.
class call_tree {
 public:
  void add(span_table const& table) {
    add(table, [](span_record const& /*span*/, std::uint32_t /*node*/) {});
  }

  /// `visit` learns the node of each span.
  void add(span_table const& table, std::invocable<span_record, std::uint32_t> auto visit) {
    std::vector<std::uint32_t> name_of(table.labels().size(), UINT32_MAX);
    // The lowest bit of a span's number says whether it counts.
    auto const enter = [&](span_record const& span, std::uint32_t parent) {
      std::uint32_t& name = name_of[span.label()];
      if (name == UINT32_MAX) name = names_.number(table.group_name(span.label()));
      std::uint32_t const number = child(parent != no_parent ? parent >> 1U : no_parent, name,
                                         table.labels().context(span.label()).place);
      visit(span, number);
      if (!span.counted()) return number << 1U;
      ++nodes_[number].calls;
      add_time(nodes_[number].total_ns, span.duration_ns());
      for (std::uint32_t at = number; at != no_parent && !nodes_[at].is_used;
           at = nodes_[at].parent)
        nodes_[at].is_used = true;
      return number << 1U | 1U;
    };
    table.walk(enter, [&](std::uint32_t number, std::int64_t self_ns) {
      if ((number & 1U) != 0) add_time(nodes_[number >> 1U].self_ns, self_ns);
    });
  }

  /// Hands some of a node's self time to the functions that `samples` found running in it.
  void add_functions(std::uint32_t node, std::span<std::string_view const> functions,
                     std::uint64_t samples, std::int64_t time_ns) {
    nodes_[node].self_ns -= time_ns;
    for (std::string_view const function : functions) {
      node = child(node, names_.number(function, 1), span_place::thread);
      nodes_[node].is_used = nodes_[node].is_function = true;
      nodes_[node].calls += samples;
      add_time(nodes_[node].total_ns, time_ns);
    }
    add_time(nodes_[node].self_ns, time_ns);
  }

  std::size_t size() const noexcept { return nodes_.size(); }
  call_node const& operator[](std::size_t number) const { return nodes_[number]; }

  /// The numbers of the nodes in use, each followed by its descendants. `ranking` holds every
  /// number, and gives the order of siblings; only the first `most` of them are taken.
  std::vector<std::size_t> depth_first(std::span<std::size_t const> ranking,
                                       std::size_t most = SIZE_MAX) const {
    std::vector<std::vector<std::size_t>> children(size() + 1);  // the roots come last
    for (std::size_t const number : ranking) {
      std::uint32_t const parent = nodes_[number].parent;
      auto& siblings = parent == no_parent ? children.back() : children[parent];
      if (siblings.size() < most && nodes_[number].is_used) siblings.push_back(number);
    }
    std::vector<std::size_t> order;
    std::vector<std::size_t> pending(children.back().rbegin(), children.back().rend());
    while (!pending.empty()) {
      std::size_t const number = order.emplace_back(pending.back());
      pending.pop_back();
      pending.insert(pending.end(), children[number].rbegin(), children[number].rend());
    }
    return order;
  }

  /// The same, with siblings in the order in which they were first met.
  std::vector<std::size_t> depth_first() const {
    std::vector<std::size_t> numbers(size());
    std::iota(numbers.begin(), numbers.end(), std::size_t{0});
    return depth_first(numbers);
  }

 private:
  std::uint32_t child(std::uint32_t parent, std::uint32_t name, span_place place) {
    auto const make = [&] {
      return call_node{names_[name], parent, parent != no_parent ? nodes_[parent].depth + 1 : 0,
                       place};
    };
    return nodes_.number(make, parent, name, static_cast<std::uint8_t>(place));
  }

  string_pool names_;
  keyed_list<call_node> nodes_;
};

}  // namespace tracelet::cli
