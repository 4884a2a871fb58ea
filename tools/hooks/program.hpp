#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <tracelet/tracelet.hpp>

#include "registry.hpp"
#include "settings.hpp"

// What the hooks of all runtimes share: the program's trace, its threads' names and its steps.
namespace tracelet::hooks {

/// The default tracer, so that operators nest with the program's own spans.
using trace = tracer<>;
using trace_access = trace::source::trace;
using sites = detail::runtime_sites<trace::policies>;
using writer = detail::recorder<trace::policies>;

/// Leaves the runtime's name for `record` to say, if that is what runs the program.
inline void report_found(std::string_view runtime) noexcept {
  std::string_view const folder = detail::platform::setting(folder_setting);
  if (folder.empty()) return;
  try {
    std::string const path = detail::join({folder, "/", found_prefix, runtime});
    if (int const file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600); file >= 0)
      ::close(file);
  } catch (std::bad_alloc const&) {
    // Then only the message is missing.
  }
}

/// Ends a step, unless the program has been seen to do that itself.
inline void mark_step() noexcept {
  static detail::platform::mutex mutex;
  static std::uint32_t marked = 0;
  if (!mutex.try_lock()) return;  // threads that end a step together end one
  if (detail::platform::load_relaxed(trace_access::engine().present_step) == marked) {
    ++marked;
    trace::step();
  }
  mutex.unlock();
}

/// Names wait for their thread's first operator, since no file may appear before an event.
class thread_names {
 public:
  static void give_own(char const* name) noexcept {
    std::string_view const text = detail::cut_text(name, sizeof own.text - 1);
    own.text[text.copy(own.text, text.size())] = '\0';
    own.is_known = false;
  }

  static void give_other(std::uint32_t id, char const* name) noexcept { others.add(name, id); }

  TRACELET_DETAIL_INLINE static void apply() noexcept {
    if (!own.is_known) [[unlikely]]
      apply_first();
  }

 private:
  struct own_name {
    bool is_known;
    char text[127];
  };
  struct other_name {
    char const* text;
    std::atomic<std::uint32_t> id;
  };

  TRACELET_DETAIL_NOINLINE static void apply_first() noexcept {
    own.is_known = true;
    std::uint32_t const self = detail::platform::thread_id();
    other_name* const given = others.find([self](other_name const& n) { return n.id == self; });
    if (given != nullptr) given->id = 0;  // the system may use the id again
    char const* const text = own.text[0] != '\0' || given == nullptr ? own.text : given->text;
    if (text[0] != '\0') TRACELET_THREAD_NAME(trace, text);
  }

  static inline constinit thread_local own_name own{};
  static inline constinit registry<other_name> others;
};

}  // namespace tracelet::hooks
