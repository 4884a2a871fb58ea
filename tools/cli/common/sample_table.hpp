#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <tracelet/analysis/spans/span_table.hpp>
#include <vector>

#include "common/library.hpp"
#include "record/sample_format.hpp"

namespace tracelet::cli {

/// Takes one trace, and holds its stack samples.
class sample_table final : public event_sink {
 public:
  static constexpr std::uint32_t no_owner = UINT32_MAX;

  struct stack {
    std::vector<std::string_view> functions;  // outermost first, and never empty
    std::int64_t period_ns;
  };

  struct sample {
    std::uint64_t thread;
    std::int64_t time_ns;
    std::uint32_t stack;
  };

  void write(event const& e) override {
    field const* const list = e.kind == event_kind::instant && e.category == sample_category
                                  ? e.find(stack_key)
                                  : nullptr;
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
      key += join({decimal(number), " "});
    }
    if (!own.functions.empty())
      samples_.push_back(
          {thread_key(e), e.time_ns, stacks_.number([&] { return own; }, key, own.period_ns)});
  }

  void finish(trace_info const& /*info*/) override {
    std::sort(samples_.begin(), samples_.end(), [](sample const& a, sample const& b) {
      return std::pair(a.thread, a.time_ns) < std::pair(b.thread, b.time_ns);
    });
  }

  std::vector<sample> const& samples() const noexcept { return samples_; }
  stack const& stack_of(sample const& s) const { return stacks_[s.stack]; }

  /// Gives the samples within a span to `owner`. Called in nesting order, that leaves each with its
  /// innermost span's.
  void assign(span_table const& spans, span_record const& span, std::uint32_t owner,
              std::vector<std::uint32_t>& owners) const {
    span_context const& context = spans.labels().context(span.label());
    if (samples_.empty() || context.place != span_place::thread) return;
    auto const place_of_time = [&](std::int64_t time_ns) {
      std::pair const key(thread_key(context.pid, context.tid), time_ns + spans.origin_ns());
      return std::partition_point(
                 samples_.begin(), samples_.end(),
                 [&](sample const& s) { return std::pair(s.thread, s.time_ns) < key; }) -
             samples_.begin();
    };
    std::fill(owners.begin() + place_of_time(span.start_ns),
              owners.begin() + place_of_time(span.end_ns), span.counted() ? owner : no_owner);
  }

 private:
  string_pool functions_;
  keyed_list<stack> stacks_;
  std::vector<sample> samples_;
};

}  // namespace tracelet::cli
