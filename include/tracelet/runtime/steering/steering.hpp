#pragma once

#include <tracelet/io/say.hpp>
#include <tracelet/platform/atomic.hpp>
#include <tracelet/record/trace_state.hpp>
#include <tracelet/runtime/inside_tracer.hpp>
#include <tracelet/runtime/steering/patterns.hpp>
#include <tracelet/runtime/steering/schedule.hpp>
#include <tracelet/runtime/steering/switch_history.hpp>
#include <tracelet/runtime/steering/switch_setting.hpp>
#include <tracelet/runtime/steering/tensor_budget.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The engine's part for all that can be steered at run time, and the gate that sums it up for the
/// sites. Changes take its lock; judging needs none.
class steering {
 public:
  TRACELET_DETAIL_INLINE explicit steering(blueprint const& plan) noexcept
      : plan_(&plan), on_(plan.filter.starts_on) {}

  /// The environment is read at the first use, not in the constructor: parsing it may allocate, and
  /// so come back to the tracer.
  void configure() noexcept {
    if (!platform::load_acquire(is_configured_)) change const first(*this);
  }

  bool is_open() noexcept {
    configure();
    return platform::load_relaxed(*plan_->owner.gate) != 0;
  }
  bool is_closed() const noexcept { return platform::load_acquire(is_closed_); }

  tensor_budget& tensors() noexcept {
    configure();
    return tensors_;
  }

  switch_history const& history() noexcept {
    configure();
    return history_;
  }

  /// What the patterns say, even while recording is off.
  TRACELET_DETAIL_INLINE bool matches(std::string_view name, std::string_view category,
                                      std::int64_t const* id) noexcept {
    patterns const* const current = platform::load_acquire(latest_patterns_);
    if (current == nullptr) return true;
    inside_tracer const inside(*plan_);  // the user's engine may allocate
    return current->pass(name, category, id);
  }

  /// See `backend::judge`.
  TRACELET_DETAIL_INLINE bool judge(verdicts& known, std::string_view name,
                                    std::string_view category, std::int64_t const* id) noexcept {
    if (plan_->owner.locals().busy) return false;
    configure();
    std::uint32_t gate = 0;
    patterns const* current = nullptr;
    do {
      gate = platform::load_acquire(*plan_->owner.gate);
      current = platform::load_acquire(patterns_of(gate));
    } while (gate != platform::load_acquire(*plan_->owner.gate));
    if (gate == 0) return false;

    verdicts found = known;
    bool passes = true;
    if (current == nullptr) {
      found.category = gate;
    } else if (plan_->filter.make_regex == nullptr) {
      passes = current->judge(found, gate, name, category, id);
    } else {
      inside_tracer const inside(*plan_);  // the user's engine may allocate
      passes = current->judge(found, gate, name, category, id);
    }
    // The first event that passes must come here, or we would say at the end that none did.
    if (!passes && !platform::load_relaxed(has_passed_)) current->keep_only_refusals(found, gate);
    if (gate != last_gate) known = found;
    if (bool& seen = passes ? has_passed_ : has_refused_; !platform::load_relaxed(seen))
      platform::store_relaxed(seen, true);
    return passes;
  }

  TRACELET_DETAIL_INLINE void set_switch(bool on) noexcept {
    if (change const held(*this); !held.is_reentered()) on_ = on;
  }

  TRACELET_DETAIL_INLINE void watch(void (*watcher)() noexcept) noexcept {
    if (change const held(*this); !held.is_reentered()) watcher_ = watcher;
  }

  /// Returns the switch's new state.
  TRACELET_DETAIL_INLINE bool flip_switch() noexcept {
    change const held(*this);
    return on_ = !on_;
  }

  TRACELET_DETAIL_INLINE checked_status set_filter(std::string_view text) noexcept {
    change const held(*this);
    return held.is_reentered() ? status_of(EDEADLK) : use_patterns(text);
  }

  TRACELET_DETAIL_INLINE checked_status set_schedule(std::string_view text) noexcept {
    change const held(*this);
    if (held.is_reentered()) return status_of(EDEADLK);
    checked_status result = use_schedule(text);
    if (result && schedule_.is_set()) history_.cut(plan_->clock.now());
    return result;
  }

  /// Stops recording for good. False if a schedule has no window open.
  TRACELET_DETAIL_COLD bool close() noexcept {
    change const held(*this);
    if (!is_closed_ && step_ - first_step_ < schedule_.first_active_step()) {
      say({TRACELET_DETAIL_TEXT(
          "nothing was written: the program ended before the schedule's first active step")});
    }
    patterns const* const last = patterns_of(generation_);
    if (!is_closed_ && last != nullptr && platform::load_relaxed(has_refused_) &&
        !platform::load_relaxed(has_passed_)) {
      say({TRACELET_DETAIL_TEXT("nothing matched the filter '"), last->text(),
           TRACELET_DETAIL_TEXT("'. Patterns are whole names in their own case, with commas "
                                "between them and - before an exclusion.")});
    }
    platform::store_release(is_closed_, true);
    return present_phase() == schedule::phase::active;
  }

  /// The next step's number, or -1 if the step is the exporter's to make.
  TRACELET_DETAIL_INLINE std::int64_t step_unless_scheduled() noexcept {
    change const held(*this);
    return schedule_.is_set() ? -1 : ++step_;
  }

  TRACELET_DETAIL_INLINE bool is_last_step_of_window() noexcept {
    change const held(*this);
    return schedule_.ends_window(step_ - first_step_);
  }

  // The next four are for a thread that is inside the tracer already.

  struct step_taken {
    std::int64_t number;
    bool ends_window, ends_warmup;
  };

  TRACELET_DETAIL_COLD step_taken step() noexcept {
    platform::lock const held(mutex_);
    bool const ends_window = schedule_.ends_window(step_ - first_step_);
    bool const was_warmup = present_phase() == schedule::phase::warmup;
    ++step_;
    if (ends_window) history_.cut(plan_->clock.now());
    publish();
    return {step_, ends_window, was_warmup && present_phase() == schedule::phase::active};
  }

  TRACELET_DETAIL_INLINE bool is_scheduled() noexcept {
    platform::lock const held(mutex_);
    return schedule_.is_set();
  }

  schedule::phase phase() noexcept {
    platform::lock const held(mutex_);
    return is_closed_ ? schedule::phase::idle : present_phase();
  }

  void renew_tensor_budget() noexcept { tensors_.renew(); }

  void before_fork() noexcept { mutex_.lock(); }
  TRACELET_DETAIL_INLINE void after_fork(bool in_child) noexcept {
    if (in_child) tensors_.renew();
    mutex_.unlock();
  }

 private:
  /// Holds the lock, with the environment read, and then shows the sites what has changed.
  class change : public inside_tracer {
   public:
    TRACELET_DETAIL_COLD explicit change(steering& of) noexcept
        : inside_tracer(*of.plan_), of_(&of) {
      if (is_reentered()) return;
      of.mutex_.lock();
      if (of.is_configured_) return;
      if (!of.plan_->ignores_environment) of.read_environment();
      if (of.on_ && of.present_phase() == schedule::phase::active) of.history_.flip(0);
    }
    change(change const&) = delete;
    change& operator=(change const&) = delete;
    TRACELET_DETAIL_COLD ~change() {
      if (is_reentered()) return;
      of_->publish();
      platform::store_release(of_->is_configured_, true);
      of_->mutex_.unlock();
    }

   private:
    steering* of_;
  };

  /// A change fills the other place before it moves the gate, so that all verdicts under one gate
  /// are of the same patterns.
  patterns const*& patterns_of(std::uint32_t gate) noexcept {
    return patterns_[gate / gate_step % 2];
  }

  TRACELET_DETAIL_COLD schedule::phase present_phase() const noexcept {
    return schedule_.phase_of(step_ - first_step_);
  }

  TRACELET_DETAIL_COLD void publish() noexcept {
    schedule::phase const now = on_ && !is_closed_ ? present_phase() : schedule::phase::idle;
    if (history_.is_on() != (now == schedule::phase::active)) history_.flip(plan_->clock.now());
    platform::store_release(*plan_->owner.gate, now != schedule::phase::idle ? generation_ : 0);
    if (watcher_ != nullptr) watcher_();
  }

  TRACELET_DETAIL_COLD void read_environment() noexcept {
    tensors_.read_setting(trim(platform::setting("TRACELET_TENSORS")));
    if (!plan_->filter.is_switched) return;
    say_failure(TRACELET_DETAIL_TEXT("TRACELET_FILTER is ignored: "),
                use_patterns(platform::setting("TRACELET_FILTER")));
    say_failure(TRACELET_DETAIL_TEXT("TRACELET_SCHEDULE is ignored: "),
                use_schedule(platform::setting("TRACELET_SCHEDULE")));
    on_ = switch_setting("TRACELET", on_ || schedule_.is_set());
  }

  /// Patterns are never freed, since a thread may be matching a run-time name against them. The
  /// same text is parsed only once, so switching between a few filters takes no more memory.
  TRACELET_DETAIL_COLD checked_status use_patterns(std::string_view text) noexcept {
    hash_node*& known = find_link(known_patterns_, hash_text(text));
    auto* chosen = static_cast<patterns*>(known);
    if (chosen == nullptr && !text.empty()) {
      checked_status parsed = attempt([&] {
        chosen = new patterns(text);  // NOLINT(bugprone-unhandled-exception-at-new): see `attempt`
        return chosen->parse(plan_->filter.make_regex);
      });
      if (!parsed) {
        delete chosen;
        return parsed;
      }
      known = chosen;
    }
    if (chosen != nullptr && chosen->empty()) chosen = nullptr;
    if (chosen == patterns_of(generation_)) return {};
    if (generation_ != last_gate) generation_ += gate_step;
    platform::store_release(patterns_of(generation_), chosen);
    platform::store_release(latest_patterns_, chosen);
    return {};
  }

  /// The schedule's steps count from the present one.
  TRACELET_DETAIL_COLD checked_status use_schedule(std::string_view text) noexcept {
    schedule parsed;
    if (!parsed.parse(text)) return schedule::refusal(text);
    schedule_ = parsed;
    first_step_ = step_;
    return {};
  }

  blueprint const* plan_;
  platform::mutex mutex_;
  hash_node* known_patterns_ = nullptr;
  patterns const* patterns_[2]{};
  patterns const* latest_patterns_ = nullptr;
  std::uint32_t generation_ = unopened_gate + gate_step;
  bool on_, is_closed_ = false, is_configured_ = false;
  bool has_passed_ = false, has_refused_ = false;  // any event
  schedule schedule_;
  std::int64_t step_ = 0, first_step_ = 0;
  tensor_budget tensors_;
  switch_history history_;
  void (*watcher_)() noexcept = nullptr;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
