#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tracelet/analysis/keyed_list.hpp>
#include <vector>

#include "ops/operator_spans.hpp"
#include "table/table.hpp"

namespace tracelet::cli {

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
  explicit operator_tables(operator_spans const& spans) {
    for (operator_tally const& t : spans.tallies()) source_ = std::min(source_, t.source);
    for (operator_tally const& t : spans.tallies()) {
      if (t.source == operator_source::gpu_kernel) {
        kernels_.push_back(t);
      } else if (t.source == source_) {
        nodes_.push_back(t);
        needs_provider_ |= t.has_provider && source_ == operator_source::onnx_node;
      } else {
        repeats_ += t.calls;
      }
    }
  }

  bool empty() const noexcept { return nodes_.empty() && kernels_.empty(); }
  /// How many spans were left out as second accounts of the nodes' work.
  std::uint64_t repeats() const noexcept { return repeats_; }

  /// In run order.
  std::vector<node_row> nodes(bool kernel_time_only) const {
    keyed_list<node_row> rows;
    for (operator_tally const& t : nodes_) {
      if (kernel_time_only && !is_kernel_time(t)) continue;
      // Nodes of two models may share a name, and other runtimes may give all the same.
      node_row& row = rows.at(t.name, t.op);
      add(row, t.name, t.fence ? 0 : t.calls, t.total_ns);
      row.op_name = t.op;
      if (t.has_provider) row.provider = t.provider;
    }
    return with_running_share(with_shares(rows));
  }

  /// Those with at least `threshold` of the time, as a ratio; largest first.
  std::vector<node_row> top_nodes(bool kernel_time_only, double threshold) const {
    std::vector<node_row> rows = with_running_share(largest_first(nodes(kernel_time_only)));
    return at_least(threshold, rows);
  }

  std::vector<operator_row> operators() const {
    keyed_list<operator_row> rows;
    std::int64_t whole_ns = 0, kernel_ns = 0;
    for (operator_tally const& t : nodes_) {
      bool const kernel = is_kernel_time(t);
      if (!kernel && !t.fence) continue;
      operator_row& row = rows.at(t.op);
      add(row, t.op, kernel ? t.calls : 0, t.total_ns);
      add(kernel ? row.kernel : row.fence, t.total_ns);
      add_time(whole_ns, t.total_ns);
      add_time(kernel_ns, kernel ? t.total_ns : 0);
    }
    for (operator_row& row : rows) {
      row.percent = share_of(row.total.count(), whole_ns);
      row.kernel_percent = share_of(row.kernel.count(), kernel_ns);
      row.mean_kernel = nanoseconds(mean_time(row.kernel.count(), row.calls));
    }
    return largest_first<operator_row>({rows.begin(), rows.end()});
  }

  std::vector<provider_row> providers() const {
    keyed_list<provider_row> rows;
    keyed_list<std::int64_t> provider_ns;
    for (operator_tally const& t : nodes_) {
      if (!is_kernel_time(t)) continue;
      provider_row& row = rows.at(t.provider, t.op);
      add(row, t.op, t.calls, t.total_ns);
      row.provider = t.provider;
      add_time(provider_ns.at(t.provider), t.total_ns);
    }
    for (provider_row& row : rows) {
      row.provider_percent = share_of(row.total.count(), provider_ns.at(row.provider));
      row.mean = nanoseconds(mean_time(row.total.count(), row.calls));
    }
    return largest_first<provider_row>({rows.begin(), rows.end()});
  }

  std::vector<kernel_row> top_kernels(double threshold) const {
    keyed_list<kernel_row> rows;
    for (operator_tally const& t : kernels_) add(rows.at(t.name), t.name, t.calls, t.total_ns);
    return at_least(threshold, largest_first(with_shares(rows)));
  }

  /// A kernel without an operator, such as a copy, stands for itself in brackets.
  std::vector<kernel_row> kernels_by_operator() const {
    keyed_list<kernel_row> rows;
    for (operator_tally const& t : kernels_) {
      std::string const name = t.op.empty() ? join({"(", t.name, ")"}) : t.op;
      add(rows.at(name), name, t.calls, t.total_ns);
    }
    return largest_first(with_shares(rows));
  }

 private:
  bool is_kernel_time(operator_tally const& t) const noexcept {
    return !t.fence && (t.has_provider || !needs_provider_);
  }

  static void add(nanoseconds& sum, std::int64_t more_ns) noexcept {
    std::int64_t sum_ns = sum.count();
    add_time(sum_ns, more_ns);
    sum = nanoseconds(sum_ns);
  }

  template <table_row Row>
  static void add(Row& row, std::string const& name, std::uint64_t calls, std::int64_t time_ns) {
    row.name = name;
    row.calls += calls;
    add(row.total, time_ns);
  }

  template <table_row Row>
  static std::vector<Row> with_shares(keyed_list<Row>& rows) {
    std::int64_t whole_ns = 0;
    for (Row const& row : rows) add_time(whole_ns, row.total.count());
    for (Row& row : rows) {
      row.percent = share_of(row.total.count(), whole_ns);
      row.mean = nanoseconds(mean_time(row.total.count(), row.calls));
    }
    return {rows.begin(), rows.end()};
  }

  static std::vector<node_row> with_running_share(std::vector<node_row> rows) {
    double sum = 0;
    for (node_row& row : rows) {
      sum += row.percent.value;
      row.running_percent = {sum};
    }
    return rows;
  }

  template <table_row Row>
  static std::vector<Row> largest_first(std::vector<Row> rows) {
    std::stable_sort(rows.begin(), rows.end(),
                     [](Row const& a, Row const& b) { return a.total > b.total; });
    return rows;
  }

  template <table_row Row>
  static std::vector<Row> at_least(double threshold, std::vector<Row> rows) {
    std::erase_if(rows,
                  [threshold](Row const& row) { return row.percent.value / 100 < threshold; });
    return rows;
  }

  std::vector<operator_tally> nodes_, kernels_;
  operator_source source_ = operator_source::gpu_kernel;
  bool needs_provider_ = false;
  std::uint64_t repeats_ = 0;
};

}  // namespace tracelet::cli
