#pragma once

#include <tracelet/base/attempt.hpp>
#include <tracelet/runtime/recording_engine.hpp>
#include <tracelet/runtime/steering/steering.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Adds the run-time filter, and the calls that change settings.
class steering_engine : public recording_engine {
 public:
  TRACELET_DETAIL_COLD bool judge(std::uint32_t& verdict, std::string_view name,
                                  std::string_view category) noexcept final {
    return judge(verdict, true, name, category, nullptr);
  }
  bool judge(std::uint32_t& verdict, label name, std::string_view category) noexcept final {
    return judge(verdict, false, name.text.view(), category, name.has_id() ? &name.id : nullptr);
  }

  claimed judge_and_claim(site_ref site, std::size_t size) noexcept final {
    std::uint32_t verdict = platform::load_acquire(site.words->verdict);
    // An overdrawn budget means that the site has passed, and `claim` must make that good.
    bool const has_passed = setup_.locals().fast->budget < 0 ||
                            (verdict != 0 && verdict == platform::load_relaxed(*setup_.gate));
    std::string_view const name = name_in(site.description);
    bool const passes = has_passed || judge(verdict, name, name.data() + name.size() + 1);
    claimed const room = passes ? claim(site, size) : claimed{};
    if (!has_passed && (!passes || platform::load_acquire(site.words->head) != 0)) {
      platform::store_release(site.words->verdict, verdict);
    }
    return room;
  }

  tensor_detail tensor_setting() noexcept final { return configured().tensor_setting(); }
  std::uint64_t admit_tensor(std::uint64_t size) noexcept final {
    return switchboard_.admit_tensor(size, setup_.plan.reused != reuse::when_oldest);
  }
  bool recording() noexcept final { return configured().is_open(); }

  TRACELET_DETAIL_COLD void set_switch(bool on) noexcept final {
    steer([&] { switchboard_.set_switch(on); });
  }
  TRACELET_DETAIL_COLD status set_filter(std::string_view patterns) noexcept final {
    return steer([&] { return switchboard_.set_filter(patterns); });
  }
  TRACELET_DETAIL_COLD status set_schedule(std::string_view text) noexcept final {
    return steer([&] { return switchboard_.set_schedule(text); });
  }
  TRACELET_DETAIL_COLD void set_tensor_detail(tensor_detail wanted,
                                              std::uint64_t budget) noexcept final {
    configured().set_tensor_detail(wanted, budget);
  }

  TRACELET_DETAIL_COLD void set_metadata(field const& fact) noexcept final {
    steer([&] {
      if (store_.entries.set_fact(fact, true)) return;
      say({TRACELET_DETAIL_TEXT("no room for the metadata "), fact.key});
    });
  }

 protected:
  explicit steering_engine(setup const& how) noexcept
      : recording_engine(how), switchboard_(*how.gate, how.starts_on, how.make_regex) {}
  ~steering_engine() = default;

  /// The environment is read at the first use, not in the constructor: parsing it may allocate, and
  /// so come back here.
  switchboard& configured() noexcept {
    if (!platform::load_acquire(configured_)) steer([] {});
    return switchboard_;
  }

  /// Makes a change under the store's lock.
  template <class Change>
  status steer(Change const& change) noexcept {
    steering const held(*this);
    return held.is_reentered() ? status(EDEADLK) : attempt(change);
  }

  /// Holds the store's lock, with the environment read, and then shows the sites any change.
  class steering : public inside_tracer {
   public:
    TRACELET_DETAIL_COLD explicit steering(steering_engine& engine) noexcept
        : inside_tracer(engine.setup_), engine_(&engine) {
      if (is_reentered()) return;
      engine.store_.mutex.lock();
      if (engine.configured_ || engine.setup_.ignores_environment) return;
      attempt([&] { engine.switchboard_.read_environment(engine.setup_.is_switched); });
    }
    steering(steering const&) = delete;
    steering& operator=(steering const&) = delete;
    TRACELET_DETAIL_COLD ~steering() {
      if (is_reentered()) return;
      engine_->switchboard_.publish();
      platform::store_release(engine_->configured_, true);
      engine_->store_.mutex.unlock();
    }

   private:
    steering_engine* engine_;
  };

  switchboard switchboard_;

 private:
  /// Past the size, the kind and the line. The category follows it.
  static char const* name_in(char const* description) noexcept { return description + 9; }

  bool judge(std::uint32_t& verdict, bool is_constant, std::string_view name,
             std::string_view category, std::int64_t const* id) noexcept {
    if (setup_.locals().busy) return false;
    switchboard const& board = configured();
    if (setup_.make_regex == nullptr) return board.judge(verdict, is_constant, name, category, id);
    inside_tracer const inside(setup_);  // the user's engine may allocate
    return board.judge(verdict, is_constant, name, category, id);
  }

  bool configured_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
