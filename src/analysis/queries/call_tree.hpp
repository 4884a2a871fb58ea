#pragma once

#include <numeric>

#include "analysis/model/grouping.hpp"

namespace tracelet::analysis {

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
  void add(grouping& rows) {
    add(rows, [](selected_span const& /*span*/, std::uint32_t /*node*/) {});
  }

  /// `visit` learns the node of each span.
  void add(grouping& rows, std::invocable<selected_span, std::uint32_t> auto visit) {
    struct entered {
      std::uint32_t node = no_parent;
      bool is_listed = false;
    };
    std::vector<std::uint32_t> last_nodes;  // by key. Most spans have the parent of the last.
    std::vector<covered_time> covered;      // by node, whose calls may overlap
    auto const enter = [&](selected_span const& span, entered const* outer) {
      std::uint32_t const key = rows.key_of(span),
                          parent = outer != nullptr ? outer->node : no_parent;
      if (key >= last_nodes.size()) last_nodes.resize(key + 1, no_parent);
      std::uint32_t& number = last_nodes[key];
      if (number == no_parent) number = child(parent, rows.name(key), span.place, false);
      if (nodes_[number].parent != parent)
        number = child(parent, nodes_[number].name, span.place, false);
      visit(span, number);
      if (number >= covered.size()) covered.resize(number + 1);
      if (span.is_listed()) {
        covered[number].add(span);
        count(number, 1, std::exchange(covered[number].total_ns, 0));
      }
      return entered{number, span.is_listed()};
    };
    wholes_.add(rows.spans().nest<entered>(enter, [&](entered span, std::int64_t self_ns) {
      if (span.is_listed) add_time(nodes_[span.node].self_ns, self_ns);
    }));
  }

  /// Hands some of a node's self time to the functions that `samples` found running in it.
  void add_functions(std::uint32_t node, std::span<std::string_view const> functions,
                     std::uint64_t samples, std::int64_t time_ns) {
    nodes_[node].self_ns -= time_ns;
    for (std::string_view const function : functions) {
      node = child(node, function, span_place::thread, true);
      count(node, samples, time_ns);
    }
    add_time(nodes_[node].self_ns, time_ns);
  }

  place_times const& wholes() const noexcept { return wholes_; }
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
  TRACELET_DETAIL_NOINLINE std::uint32_t child(std::uint32_t parent, std::string_view name,
                                               span_place place, bool is_function) {
    std::uint64_t const scope =
        std::uint64_t{parent} << 8U | static_cast<unsigned>(place) << 1U | (is_function ? 1U : 0U);
    std::uint32_t const number = names_.number(name, scope);
    if (number == nodes_.size()) {
      nodes_.push_back({names_[number], parent, parent != no_parent ? nodes_[parent].depth + 1 : 0,
                        place, false, is_function});
    }
    return number;
  }

  void count(std::uint32_t node, std::uint64_t calls, std::int64_t time_ns) {
    nodes_[node].calls += calls;
    add_time(nodes_[node].total_ns, time_ns);
    for (; node != no_parent && !nodes_[node].is_used; node = nodes_[node].parent)
      nodes_[node].is_used = true;
  }

  string_pool names_;  // by node
  std::vector<call_node> nodes_;
  place_times wholes_;
};

}  // namespace tracelet::analysis
