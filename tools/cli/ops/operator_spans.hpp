#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <tracelet/analysis/keyed_list.hpp>
#include <tracelet/analysis/read_options.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/analysis/value_text.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/stats/span_totals.hpp>
#include <utility>
#include <vector>

#include "common/library.hpp"

namespace tracelet::cli {

/// Where a span with an `op_name` comes from. Of the first three, only the first that a trace has
/// counts as its nodes, since the others would tell of the same work again.
enum class operator_source : std::uint8_t { onnx_node, thread, async, gpu_kernel };

/// The spans that agree in name, operator, provider and source.
struct operator_tally {
  std::string name, op, provider;
  operator_source source = {};
  bool has_provider = false;
  bool fence = false;  // then `name` is its node's
  std::uint64_t calls = 0;
  std::int64_t total_ns = 0;
};

/// Takes one trace, and totals the spans that carry an `op_name`, by ONNX Runtime's rules.
class operator_spans final : public event_sink {
 public:
  /// Runs are the "model_run" spans. Without any, each node's first calls are skipped.
  explicit operator_spans(std::uint64_t skip_runs) : skip_runs_(skip_runs) {}

  static read_options needed_input() { return {.needed_args = {{"op_name", "provider"}}}; }

  void write(event const& e) override {
    if (e.kind != event_kind::span && e.kind != event_kind::async_span) return;
    field const* const op = e.find("op_name");
    if (op == nullptr || op->kind == field_kind::null) return read_session(e);
    if (op->kind != field_kind::text) other_text_ = value_text(e.args, *op);
    std::string_view const op_name = op->kind == field_kind::text ? op->text : other_text_;
    // The nodes in their bodies are counted.
    if (op_name == "Scan" || op_name == "Loop" || op_name == "If") return;
    field const* const provider = e.find("provider");
    bool const has_provider = provider != nullptr && provider->kind != field_kind::null;
    std::string_view const provider_name = has_provider ? provider->text : "";
    operator_source const source = source_of(e);
    auto const make = [&] {
      std::string_view name = e.name, device = provider_name;
      bool const node = source != operator_source::gpu_kernel;
      bool const fence = node && (strip(name, "_fence_before") || strip(name, "_fence_after"));
      if (node && !fence) strip(name, "_kernel_time");
      strip(device, "ExecutionProvider");
      return operator_tally{std::string(name),   std::string(op_name),
                            std::string(device), source,
                            has_provider,        fence};
    };
    calls_.push_back({e.time_ns, e.duration_ns,
                      tallies_.number(make, e.name, op_name, provider_name, has_provider,
                                      static_cast<std::uint8_t>(source)),
                      e.pid});
  }

  void finish(trace_info const& /*info*/) override {
    find_counted_runs();
    std::vector<std::int64_t> first_ns(tallies_.size(), INT64_MAX);
    keyed_list<std::uint64_t> skipped_calls;
    bool const by_call = skip_runs_ != 0 && run_starts_.empty();
    if (by_call) {
      std::sort(calls_.begin(), calls_.end(), [](call const& a, call const& b) {
        return std::pair(a.start_ns, a.duration_ns) < std::pair(b.start_ns, b.duration_ns);
      });
    }
    for (call const& c : calls_) {
      operator_tally& tally = tallies_[c.tally];
      if (by_call) {
        std::uint64_t& skipped = skipped_calls.at(c.tally, c.pid);
        if (skipped < skip_runs_) {
          ++skipped;
          continue;
        }
      } else if (c.start_ns < counted_from(c.pid)) {
        continue;
      }
      // These copy the weights to the device.
      if (tally.source == operator_source::gpu_kernel && c.start_ns < initialized_ns_) continue;
      ++tally.calls;
      add_time(tally.total_ns, c.duration_ns);
      first_ns[c.tally] = std::min(first_ns[c.tally], c.start_ns);
    }
    std::vector<std::pair<std::int64_t, std::size_t>> order;
    for (std::size_t at = 0; at < first_ns.size(); ++at) {
      if (tallies_[at].calls != 0) order.emplace_back(first_ns[at], at);
    }
    std::sort(order.begin(), order.end());
    for (auto const& place : order) in_run_order_.push_back(std::move(tallies_[place.second]));
  }

  /// After `finish`: in the order of their first calls.
  std::vector<operator_tally> const& tallies() const noexcept { return in_run_order_; }

  /// Whether there were such spans, though none may be left to count.
  bool has_calls() const noexcept { return !calls_.empty(); }

 private:
  struct call {
    std::int64_t start_ns, duration_ns;
    std::uint32_t tally, pid;
  };

  static bool strip(std::string_view& text, std::string_view suffix) noexcept {
    bool const found = text.ends_with(suffix);
    if (found) text.remove_suffix(suffix.size());
    return found;
  }

  static operator_source source_of(event const& e) noexcept {
    if (e.category == "Node") return operator_source::onnx_node;
    if (e.category == "Kernel") return operator_source::gpu_kernel;
    return e.kind == event_kind::span ? operator_source::thread : operator_source::async;
  }

  void read_session(event const& e) {
    if (e.name == "model_run") run_starts_[e.pid].push_back(e.time_ns);
    if (e.name == "session_initialization") {
      std::int64_t const end_ns = e.time_ns + e.duration_ns;
      initialized_ns_ = initialized_ns_ == INT64_MIN ? end_ns : std::min(initialized_ns_, end_ns);
    }
  }

  void find_counted_runs() {
    if (skip_runs_ == 0 || run_starts_.empty()) return;
    earliest_counted_ns_ = INT64_MAX;
    for (auto& [pid, starts] : run_starts_) {
      if (skip_runs_ >= starts.size()) {
        throw trace_error(join({"skipping ", decimal(skip_runs_), " of ", decimal(starts.size()),
                                " runs leaves none"}));
      }
      std::sort(starts.begin(), starts.end());
      earliest_counted_ns_ = std::min(earliest_counted_ns_, starts[skip_runs_]);
    }
  }

  /// A GPU's kernels may be in a process of their own, which has no runs.
  std::int64_t counted_from(std::uint32_t pid) const {
    auto const own = skip_runs_ == 0 ? run_starts_.end() : run_starts_.find(pid);
    return own == run_starts_.end() ? earliest_counted_ns_ : own->second[skip_runs_];
  }

  std::uint64_t skip_runs_;
  keyed_list<operator_tally> tallies_;
  std::vector<operator_tally> in_run_order_;
  std::deque<call> calls_;
  std::string other_text_;  // of an `op_name` that is not text
  std::map<std::uint32_t, std::vector<std::int64_t>> run_starts_;  // by pid
  std::int64_t earliest_counted_ns_ = INT64_MIN;
  std::int64_t initialized_ns_ = INT64_MIN;
};

}  // namespace tracelet::cli
