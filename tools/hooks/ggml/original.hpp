#pragma once

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <span>

namespace tracelet::hooks::ggml {

/// Finds the function that a caller would have got without us. Python loads libraries so that only
/// their own dependents see them, and a process may then have several copies of ggml.
template <char const* Name>
class original {
 public:
  static void* for_caller(void const* return_address) noexcept {
    if (void* const known = global.load(std::memory_order_relaxed)) return known;
    auto const address = reinterpret_cast<std::uintptr_t>(return_address);
    for (module const& m : recent) {
      if (m.holds(address)) return latest = m.function;
    }
    return look_up(address);
  }

 private:
  struct module {
    bool holds(std::uintptr_t address) const noexcept { return address - start < size; }

    std::uintptr_t start, size;  // of its code
    char const* path;
    void* function;
  };

  [[gnu::noinline]] static void* look_up(std::uintptr_t address) noexcept {
    if (void* const next = ::dlsym(RTLD_NEXT, Name)) return global = next;
    module caller = first_module([=](module const& m) { return m.holds(address); });
    caller.function = seen_by(caller);
    // After a tail call, the address is of some other library.
    if (caller.function == nullptr) caller.function = latest;
    for (int skipped = 0; caller.function == nullptr; ++skipped) {
      module const other =
          first_module([left = skipped](module const&) mutable { return left-- == 0; });
      if (other.size == 0) std::abort();  // the program could not have been linked
      caller.function = seen_by(other);
    }
    recent[next_place++ % std::size(recent)] = caller;
    return latest = caller.function;
  }

  /// The handle stays open, so that the function is never unloaded.
  static void* seen_by(module const& m) noexcept {
    void* const handle = m.size != 0 ? ::dlopen(m.path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    void* const found = handle != nullptr ? ::dlsym(handle, Name) : nullptr;
    if (found != nullptr && found != ::dlsym(RTLD_DEFAULT, Name)) return found;  // that one is ours
    if (handle != nullptr) ::dlclose(handle);
    return nullptr;
  }

  template <std::predicate<module const&> Wanted>
  static module first_module(Wanted is_wanted) noexcept {
    struct search {
      Wanted is_wanted;
      module found;
    } state{is_wanted, {}};
    auto const visit = [](dl_phdr_info* info, std::size_t /*size*/, void* given) {
      auto& own = *static_cast<search*>(given);
      for (ElfW(Phdr) const& part : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
        module const m{info->dlpi_addr + part.p_vaddr, part.p_memsz, info->dlpi_name, nullptr};
        if (part.p_type == PT_LOAD && (part.p_flags & PF_X) != 0 && own.is_wanted(m))
          return own.found = m, 1;
      }
      return 0;
    };
    ::dl_iterate_phdr(visit, &state);
    return state.found;
  }

  static inline constinit std::atomic<void*> global = nullptr;
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): constinit rules that out
  static inline constinit thread_local module recent[3]{};
  static inline constinit thread_local unsigned next_place = 0;
  static inline constinit thread_local void* latest = nullptr;
};

}  // namespace tracelet::hooks::ggml
