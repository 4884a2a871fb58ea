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
  static constexpr std::uint32_t no_parent = UINT32_MAX;

  std::string_view name;
  std::uint32_t parent;
  std::uint32_t depth;
  bool async;
  std::uint64_t calls = 0;  // 0 if only warm-up calls came this way
  std::int64_t total_ns = 0, self_ns = 0;
};

/// The call tree of any number of traces. A parent has a lower number than its children.
class call_tree {
 public:
  void add(span_table const& table) {
    struct frame {
      span_record const* span;
      std::uint32_t node;
    };
    std::vector<frame> stack;
    std::vector<std::uint32_t> name_of(table.label_count(), UINT32_MAX);
    for (span_record const& span : table.spans()) {
      while (!stack.empty() && !holds(*stack.back().span, span)) stack.pop_back();
      std::uint32_t& name = name_of[span.label];
      if (name == UINT32_MAX) name = names_.number(table.group_name(span));
      std::uint32_t const parent = stack.empty() ? call_node::no_parent : stack.back().node;
      auto const make = [&] {
        return call_node{names_[name], parent, static_cast<std::uint32_t>(stack.size()),
                         span.async};
      };
      stack.push_back({&span, nodes_.number(make, parent, name, span.async)});
      if (!span.counted) continue;
      call_node& node = nodes_[stack.back().node];
      ++node.calls;
      add_time(node.total_ns, span.duration_ns());
      add_time(node.self_ns, span.self_ns);
    }
  }

  std::size_t size() const noexcept { return nodes_.size(); }
  call_node const& operator[](std::size_t number) const { return nodes_[number]; }

  /// The nodes' numbers, each followed by its descendants. `ranking` holds every number, and gives
  /// the order of siblings; only the first `most` of them are taken.
  std::vector<std::size_t> depth_first(std::span<std::size_t const> ranking,
                                       std::size_t most = SIZE_MAX) const {
    std::vector<std::vector<std::size_t>> children(size() + 1);  // the roots come last
    for (std::size_t const number : ranking) {
      std::uint32_t const parent = nodes_[number].parent;
      auto& siblings = parent == call_node::no_parent ? children.back() : children[parent];
      if (siblings.size() < most) siblings.push_back(number);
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
  static bool holds(span_record const& outer, span_record const& inner) noexcept {
    return outer.same_lane(inner) && inner.start_ns < outer.end_ns && inner.end_ns <= outer.end_ns;
  }

  string_pool names_;
  keyed_list<call_node> nodes_;
};

}  // namespace tracelet::cli
