#pragma once

#include <fmt/core.h>

#include "analysis/base/fields.hpp"
#include "analysis/base/notes.hpp"
#include "analysis/import/sample_format.hpp"
#include "analysis/model/lanes.hpp"

namespace tracelet::analysis {

/// The stack samples of a trace, and the stacks at which its threads blocked.
class sample_table {
 public:
  static constexpr std::uint32_t no_owner = UINT32_MAX;

  struct stack {
    bool is_cut() const noexcept { return functions.front() == cut_stack_name; }

    std::vector<std::string_view> functions;  // outermost first, and never empty
    std::int64_t period_ns;
  };

  struct sample {
    std::uint64_t thread;
    std::int64_t time_ns;
    std::uint32_t stack;
  };

  void add(event const& e) {
    bool const is_block = e.kind == event_kind::async_span && e.category == off_cpu_category;
    if (!is_block && (e.kind != event_kind::instant || e.category != sample_category)) return;
    if (field const* const lost = e.find(lost_key);
        lost != nullptr && lost->kind == field_kind::integer)
      lost_ += static_cast<std::uint64_t>(std::max<std::int64_t>(lost->as_integer(), 0));
    field const* const list = e.find(stack_key);
    if (list == nullptr || list->kind != field_kind::array) return;
    field const* const period = e.find(period_key);
    stack own{{},
              period != nullptr && period->kind == field_kind::integer
                  ? std::clamp<std::int64_t>(period->as_integer(), 0, 1'000'000'000)
                  : 0};
    std::string key;
    for (field const& function : whole_value(e.args, *list)) {
      if (function.kind != field_kind::text) continue;
      std::uint32_t const number = functions_.number(function.text);
      own.functions.push_back(functions_[number]);
      key += fmt::format("{} ", number);
    }
    if (!own.functions.empty())
      (is_block ? blocks_ : samples_)
          .push_back(
              {thread_key(e), e.time_ns, stacks_.number([&] { return own; }, key, own.period_ns)});
  }

  void finish() {
    for (std::vector<sample>* const all : {&samples_, &blocks_}) {
      std::sort(all->begin(), all->end(), [](sample const& a, sample const& b) {
        return std::pair(a.thread, a.time_ns) < std::pair(b.thread, b.time_ns);
      });
    }
  }

  /// Both by thread and time. A block's time is the start of its span.
  std::vector<sample> const& samples() const noexcept { return samples_; }
  std::vector<sample> const& blocks() const noexcept { return blocks_; }
  stack const& stack_of(sample const& s) const { return stacks_[s.stack]; }

  /// What the samples lack.
  trace_notes notes() const {
    trace_notes all;
    note_count(all, "samples and context switches that perf lost", lost_);
    return all;
  }

  /// Gives the samples within a thread's span to `owner`. Called in nesting order, that leaves each
  /// with its innermost span's.
  void assign(std::uint64_t thread, lane_span const& span, std::uint32_t owner,
              std::vector<std::uint32_t>& owners) const {
    auto const place_of_time = [&](std::int64_t time_ns) {
      auto const is_before = [&](sample const& s) {
        return std::pair(s.thread, s.time_ns) < std::pair(thread, time_ns);
      };
      return std::partition_point(samples_.begin(), samples_.end(), is_before) - samples_.begin();
    };
    std::fill(owners.begin() + place_of_time(span.start_ns),
              owners.begin() + place_of_time(span.end_ns), owner);
  }

 private:
  string_pool functions_;
  keyed_list<stack> stacks_;
  std::vector<sample> samples_, blocks_;
  std::uint64_t lost_ = 0;
};

}  // namespace tracelet::analysis
