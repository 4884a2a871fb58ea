#pragma once

#include <tracelet/io/say.hpp>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/record/trace_state.hpp>
#include <tracelet/runtime/steering/patterns.hpp>
#include <tracelet/runtime/steering/schedule.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// What can be steered at run time, and the gate that sums it up for the sites. Changes are made
/// under a lock; judging needs none.
class switchboard {
 public:
  switchboard(std::uint32_t& gate, bool starts_on, regex_maker make_regex) noexcept
      : gate_(&gate), make_regex_(make_regex), known_(memory_), on_(starts_on) {}

  /// `is_switched` says whether the tracer has a `filter::runtime` to steer.
  TRACELET_DETAIL_COLD void read_environment(bool is_switched) {
    read_tensor_setting(trim(platform::setting("TRACELET_TENSORS")));
    if (!is_switched) return;
    report("TRACELET_FILTER", set_filter(platform::setting("TRACELET_FILTER")));
    report("TRACELET_SCHEDULE", set_schedule(platform::setting("TRACELET_SCHEDULE")));
    on_ = on_ || schedule_.is_set();
    std::string_view const wanted = trim(platform::setting("TRACELET"));
    if (is_word(wanted, "on") || wanted == "1") {
      on_ = true;
    } else if (is_word(wanted, "off") || wanted == "0") {
      on_ = false;
    } else if (!wanted.empty()) {
      say({"TRACELET=", wanted, TRACELET_DETAIL_TEXT(" is ignored: write on or off")});
    }
  }

  /// Changes show at the sites only after this.
  void publish() noexcept {
    bool const open = on_ && !closed_ && phase() != schedule::phase::idle;
    platform::store_release(*gate_, open ? generation_ : 0);
  }

  bool is_open() const noexcept { return platform::load_relaxed(*gate_) != 0; }
  void set_switch(bool on) noexcept { on_ = on; }
  void close() noexcept { closed_ = true; }

  /// Patterns are never freed, since a thread may be matching a run-time name against them. The
  /// same text is parsed only once, so switching between a few filters takes no more memory.
  TRACELET_DETAIL_COLD status set_filter(std::string_view text) {
    patterns const* chosen = nullptr;
    for (patterns const* const known : known_) chosen = known->text() == text ? known : chosen;
    if (chosen == nullptr && !text.empty()) {
      auto* const parsed = new patterns(text);
      status result = attempt([&] { return parsed->parse(make_regex_); });
      if (result && !known_.push(parsed)) result = status(ENOMEM);
      if (!result) {
        delete parsed;
        return result;
      }
      chosen = parsed;
    }
    platform::store_release(patterns_, chosen != nullptr && !chosen->empty() ? chosen : nullptr);
    generation_ = generation_ + 2 > unopened_gate ? generation_ + 2 : unopened_gate + 2;
    return {};
  }

  /// The schedule's steps count from the present one.
  TRACELET_DETAIL_COLD status set_schedule(std::string_view text) {
    schedule parsed;
    status result = parsed.parse(text);
    if (result) schedule_ = parsed;
    if (result) first_step_ = step_;
    return result;
  }

  schedule::phase phase() const noexcept { return schedule_.phase_of(step_ - first_step_); }
  bool ends_window() const noexcept { return schedule_.ends_window(step_ - first_step_); }
  bool is_before_first_window() const noexcept {
    return step_ - first_step_ < schedule_.skip + schedule_.wait + schedule_.warmup;
  }
  bool is_scheduled() const noexcept { return schedule_.is_set(); }
  std::int64_t next_step() noexcept { return ++step_; }

  /// `id` is null for an event without one. A name that is not constant has no verdict of its own,
  /// so its site learns only whether there are patterns.
  bool judge(std::uint32_t& verdict, bool is_constant, std::string_view name,
             std::string_view category, std::int64_t const* id) const noexcept {
    // Acquire, so that these patterns are no older than this gate.
    std::uint32_t const gate = platform::load_acquire(*gate_);
    patterns const* const current = platform::load_acquire(patterns_);
    if (gate == 0) return false;
    bool const passes = current == nullptr || current->pass(name, category, id);
    if (is_constant || current == nullptr)
      platform::store_relaxed(verdict, passes ? gate : gate + 1);
    return passes;
  }

  tensor_detail tensor_setting() const noexcept {
    return static_cast<tensor_detail>(platform::load_relaxed(tensor_detail_));
  }
  void set_tensor_detail(tensor_detail wanted, std::uint64_t budget) noexcept {
    platform::store_relaxed(tensor_detail_, static_cast<int>(wanted));
    platform::store_relaxed(tensor_budget_, budget);
  }
  /// An id for the tensor's bytes, or 0 if the budget has no room for them.
  /// A ring forgets old data by itself, so there the budget is not `used_up`.
  std::uint64_t admit_tensor(std::uint64_t size, bool used_up) noexcept {
    std::uint64_t used = platform::load_relaxed(tensor_bytes_);
    do {
      if (used + size > platform::load_relaxed(tensor_budget_)) return 0;
    } while (!platform::compare_exchange(tensor_bytes_, used, used_up ? used + size : 0));
    return platform::add_to(tensor_ids_, 1);
  }
  void renew_tensor_budget() noexcept { platform::store_relaxed(tensor_bytes_, 0); }

 private:
  static bool is_word(std::string_view text, std::string_view lower) noexcept {
    bool same = text.size() == lower.size();
    for (std::size_t i = 0; same && i < text.size(); ++i) same = (text[i] | 0x20) == lower[i];
    return same;
  }

  TRACELET_DETAIL_COLD static void report(std::string_view variable, status const& result) {
    if (!result) say({variable, TRACELET_DETAIL_TEXT(" is ignored"), ": ", result.message()});
  }

  TRACELET_DETAIL_COLD void read_tensor_setting(std::string_view text) noexcept {
    std::int64_t megabytes = default_tensor_budget >> 20U;
    if (text == "shape" || text == "statistics") {
      set_tensor_detail(text == "shape" ? tensor_detail::shape : tensor_detail::statistics, 0);
    } else if (text == "data" ||
               (text.starts_with("data:") && text.ends_with('M') && text.size() < 16 &&
                parse_count({text.data() + 5, text.size() - 6}, megabytes))) {
      set_tensor_detail(tensor_detail::data, static_cast<std::uint64_t>(megabytes) << 20U);
    } else if (!text.empty()) {
      say({"TRACELET_TENSORS=", text,
           TRACELET_DETAIL_TEXT(" is ignored: write shape, statistics, data, or a budget as in "
                                "data:200M")});
    }
  }

  std::uint32_t* gate_;
  regex_maker make_regex_;
  scratch memory_;
  buffer<patterns const*> known_;
  patterns const* patterns_ = nullptr;
  std::uint32_t generation_ = unopened_gate + 2;
  bool on_, closed_ = false;
  schedule schedule_;
  std::int64_t step_ = 0, first_step_ = 0;
  int tensor_detail_ = static_cast<int>(tensor_detail::statistics);
  std::uint64_t tensor_budget_ = default_tensor_budget, tensor_bytes_ = 0, tensor_ids_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
