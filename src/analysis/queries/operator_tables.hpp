#pragma once

#include "analysis/queries/operator_spans.hpp"
#include "analysis/queries/row_types.hpp"

namespace tracelet::analysis {

struct node_row {
  BOOST_HANA_DEFINE_STRUCT(node_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (percentage, percent),
                           (percentage, running_percent), (nanoseconds, mean),
                           (std::string, provider), (std::string, op_name));
};

struct operator_row {
  BOOST_HANA_DEFINE_STRUCT(operator_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (percentage, percent), (nanoseconds, kernel),
                           (percentage, kernel_percent), (nanoseconds, mean_kernel),
                           (nanoseconds, fence));
};

struct provider_row {
  BOOST_HANA_DEFINE_STRUCT(provider_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (percentage, provider_percent),
                           (nanoseconds, mean), (std::string, provider));
};

struct kernel_row {
  BOOST_HANA_DEFINE_STRUCT(kernel_row, (std::string, name), (std::uint64_t, calls),
                           (nanoseconds, total), (percentage, percent), (nanoseconds, mean));
};

/// The views of a trace's operators that ONNX Runtime's own script gives.
class operator_tables {
 public:
  explicit operator_tables(operator_spans const& spans) noexcept : spans_(&spans) {}

  /// In run order.
  std::vector<node_row> nodes(bool kernel_time_only) const {
    return node_rows(by_node(kernel_time_only));
  }

  /// Those with at least `threshold` of the time, as a ratio; largest first.
  std::vector<node_row> top_nodes(bool kernel_time_only, double threshold) const {
    return at_least(threshold, node_rows(largest_first(by_node(kernel_time_only))));
  }

  std::vector<operator_row> operators() const {
    tallies const found = largest_first(add_up(&span_meaning::operation, [&](std::uint32_t label) {
      return spans_->is_kernel_time(label) || spans_->meaning(label).role == span_role::fence;
    }));
    std::int64_t kernel_ns = 0;
    for (auto const& provider : found.provider_ns) add_time(kernel_ns, provider.second);
    std::vector<operator_row> rows;
    for (tally const& t : found.rows) {
      std::int64_t const total_ns = t.all.total_ns, own_ns = t.kernel.total_ns;
      rows.push_back({std::string(t.meaning->operation), t.calls, nanoseconds(total_ns),
                      share_of(total_ns, found.whole_ns), nanoseconds(own_ns),
                      share_of(own_ns, kernel_ns), nanoseconds(t.sum.mean(t.calls)),
                      nanoseconds(total_ns - own_ns)});
    }
    return rows;
  }

  std::vector<provider_row> providers() const {
    tallies found = largest_first(
        add_up(provider_of, [&](std::uint32_t label) { return spans_->is_kernel_time(label); }));
    std::vector<provider_row> rows;
    for (tally const& t : found.rows) {
      std::string_view const provider = provider_of(*t.meaning);
      rows.push_back({std::string(t.meaning->operation), t.calls, nanoseconds(t.all.total_ns),
                      share_of(t.all.total_ns, found.provider_ns[provider]),
                      nanoseconds(t.sum.mean(t.calls)), std::string(provider)});
    }
    return rows;
  }

  std::vector<kernel_row> top_kernels(double threshold) const {
    return at_least(threshold, kernels(false));
  }

  /// A kernel without an operator, such as a copy, stands for itself in brackets.
  std::vector<kernel_row> kernels_by_operator() const { return kernels(true); }

 private:
  struct tally {
    span_meaning const* meaning = nullptr;
    std::uint64_t calls = 0;
    covered_time all, kernel;
    time_sum sum, with_fences;
    std::int64_t innermost_ns = 0, first_ns = INT64_MAX;
  };

  /// The wholes are the time that nodes cover: all, and each provider's kernels.
  struct tallies {
    std::vector<tally> rows;
    std::int64_t whole_ns = 0;
    std::map<std::string_view, std::int64_t> provider_ns;
  };

  static std::string_view provider_of(span_meaning const& meaning) {
    return meaning.provider.value_or("");
  }

  /// A row for each operator and `key_of`, in the order of their first calls. As in a summary,
  /// what a row holds of itself counts once.
  tallies add_up(auto key_of, std::predicate<std::uint32_t> auto is_wanted) const {
    struct target {
      tally* row = nullptr;
      std::int64_t* provider_ns = nullptr;
    };
    tallies found;
    keyed_list<tally> rows;
    std::vector<std::optional<target>> targets(spans_->devices().model().labels().size());
    auto const enter = [&](selected_span const& span, target const* /*parent*/) {
      span_meaning const& meaning = spans_->meaning(span.label);
      std::optional<target>& to = targets[span.label];
      if (!to) {
        to = {
            span.is_listed() ? &rows.at(std::invoke(key_of, meaning), meaning.operation) : nullptr,
            spans_->is_kernel_time(span.label) ? &found.provider_ns[provider_of(meaning)]
                                               : nullptr};
      }
      if (to->row != nullptr) add(*to->row, span, meaning, to->provider_ns != nullptr);
      return *to;
    };
    nest<target>(only(*spans_, [&](selected_span const& span) { return is_wanted(span.label); }),
                 enter, [&](target const& to, std::int64_t self_ns) {
                   add_time(found.whole_ns, self_ns);
                   if (to.row != nullptr) add_time(to.row->innermost_ns, self_ns);
                   if (to.provider_ns != nullptr) add_time(*to.provider_ns, self_ns);
                 });
    found.rows.assign(rows.begin(), rows.end());
    std::stable_sort(found.rows.begin(), found.rows.end(),
                     [](tally const& a, tally const& b) { return a.first_ns < b.first_ns; });
    return found;
  }

  static void add(tally& t, selected_span const& span, span_meaning const& meaning,
                  bool is_kernel) {
    if (t.meaning == nullptr || meaning.provider) t.meaning = &meaning;
    t.first_ns = std::min(t.first_ns, span.start_ns);
    t.all.add(span);
    if (is_kernel) t.kernel.add(span);
    t.with_fences.add(span.duration_ns());
    if (meaning.role == span_role::fence) return;
    ++t.calls;
    t.sum.add(span.duration_ns());
  }

  /// Nodes of two models may share a name, and other runtimes may give all the same.
  tallies by_node(bool kernel_time_only) const {
    return add_up(&span_meaning::node, [=, this](std::uint32_t label) {
      return !kernel_time_only || spans_->is_kernel_time(label);
    });
  }

  static std::vector<node_row> node_rows(tallies const& found) {
    std::vector<node_row> rows;
    std::int64_t running_ns = 0;
    for (tally const& t : found.rows) {
      add_time(running_ns, t.innermost_ns);
      rows.push_back({std::string(t.meaning->node), t.calls, nanoseconds(t.all.total_ns),
                      share_of(t.all.total_ns, found.whole_ns),
                      share_of(running_ns, found.whole_ns),
                      nanoseconds(t.with_fences.mean(t.calls)),
                      std::string(provider_of(*t.meaning)), std::string(t.meaning->operation)});
    }
    return rows;
  }

  std::vector<kernel_row> kernels(bool by_operator) const {
    keyed_list<kernel_row> rows;
    std::int64_t whole_ns = 0;
    spans_->for_each_kernel([&](activity const& work) {
      add_time(whole_ns, work.end_ns - work.start_ns);
      if (!work.is_listed) return;
      std::string name(spans_->devices().model().labels().name(work.label));
      if (by_operator) {
        std::string_view const own = spans_->devices().operator_of(work);
        name = own == no_launch_name || own == no_span_name ? "(" + name + ")" : std::string(own);
      }
      kernel_row& row = rows.at(name);
      std::int64_t total_ns = row.total.count();
      add_time(total_ns, work.end_ns - work.start_ns);
      row = {std::move(name), row.calls + 1, nanoseconds(total_ns), {}, {}};
    });
    for (kernel_row& row : rows) {
      row.percent = share_of(row.total.count(), whole_ns);
      row.mean = nanoseconds(mean_time(row.total.count(), row.calls));
    }
    std::vector<kernel_row> all(rows.begin(), rows.end());
    std::stable_sort(all.begin(), all.end(), [](auto& a, auto& b) { return a.total > b.total; });
    return all;
  }

  static tallies largest_first(tallies found) {
    std::stable_sort(found.rows.begin(), found.rows.end(), [](tally const& a, tally const& b) {
      return a.all.total_ns > b.all.total_ns;
    });
    return found;
  }

  template <table_row Row>
  static std::vector<Row> at_least(double threshold, std::vector<Row> rows) {
    std::erase_if(rows,
                  [threshold](Row const& row) { return row.percent.value / 100 < threshold; });
    return rows;
  }

  operator_spans const* spans_;
};

}  // namespace tracelet::analysis
