#pragma once

#include <concepts>
#include <tracelet/base/attempt.hpp>
#include <tracelet/tracer.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {

/// While it lives, it calls a function before each dump, before the end of each window of a
/// schedule, and before the final write, so that spans which a device still holds reach that file.
/// Its destructor makes one last call. Calls come on the thread that writes, one at a time.
template <class T, std::invocable Function>
class flush_hook {
 public:
  flush_hook(T /*tracer*/, Function function) : function_(std::move(function)) {
    if constexpr (T::enabled)
      entry_ = request<&detail::services::add_hook>(detail::flush_call{&call, this});
  }
  flush_hook(flush_hook const&) = delete;
  flush_hook& operator=(flush_hook const&) = delete;
  ~flush_hook() {
    if constexpr (T::enabled) {
      if (entry_ != nullptr) request<&detail::services::remove_hook>(entry_);
    }
  }

 private:
  template <auto Service>
  static auto request(auto const& argument) noexcept {
    return detail::trace_access<typename T::policies::key>::template request<Service>(argument);
  }

  static void call(void* self) noexcept {
    status const result =
        detail::attempt([self] { static_cast<void>(static_cast<flush_hook*>(self)->function_()); });
    if (!result) request<&detail::services::say_hook_failure>(result);
  }

  Function function_;
  detail::hook_entry* entry_ = nullptr;
};

}  // namespace TRACELET_ABI
}  // namespace tracelet
