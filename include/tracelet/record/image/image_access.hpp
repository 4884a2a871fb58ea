#pragma once

#include <initializer_list>
#include <new>

#include <tracelet/record/asking/verdict.hpp>
#include <tracelet/record/image/image_appender.hpp>
#include <tracelet/record/name.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class Key, bool StartsOn>
struct TRACELET_DETAIL_SHARED image_requests {
  static inline constinit std::uint32_t gate = StartsOn ? unopened_gate : 0;
  static inline constinit std::int64_t step = 0;
  static inline constinit std::uint64_t async_count = 0;
  static inline constinit async_slot* newest_slot = nullptr;
  static inline constinit runtime_site* names = nullptr;
};

/// An image has no engine. This answers those requests that need no heap, thread or file, and each
/// is compiled only if it is made.
template <class Key>
struct trace_access<image_key<Key>> {
 private:
  using policies = decltype(policies_of(Key{}));
  using appender = image_appender<policies>;
  using state = image_requests<Key, policies::starts_on>;

 public:
  using key = image_key<Key>;

  static constexpr bool has_patterns = false;

  static constexpr bool is_busy() noexcept { return false; }
  static std::uint32_t& gate() noexcept { return state::gate; }
  static thread_block* block() noexcept { return as_block(appender::context()); }

  template <class Never = void>
  static backend& engine() noexcept {
    static_assert(!std::is_void_v<Never>,
                  "tracelet: storage::image writes no file. Save the bytes of T::image().");
    return Never::engine();
  }

  template <auto Service, class... Args>
  static auto request(Args const&... args) noexcept {
    static_assert(
        requires { answer(asked<Service>{}, args...); },
        "tracelet: this call needs the engine, which storage::image has not. See "
        "docs/firmware.md.");
    return answer(asked<Service>{}, args...);
  }

  static std::span<std::byte const> image() noexcept {
    inside(appender::now);
    return appender::ring.bytes;
  }
  static void keep_time() noexcept { inside(appender::keep_time); }
  static void set_task(std::uint32_t number) noexcept {
    appender::contexts.run_as(platform::task_context | (number & platform::context_number_mask));
  }

 private:
  template <auto Service>
  struct asked {};

  static auto inside(auto const& work) noexcept -> decltype(work()) {
    if (!appender::enter()) return {};
    auto const result = work();
    appender::contexts.leave();
    return result;
  }

  static std::string_view bytes_of(auto const& value) noexcept {
    return {reinterpret_cast<char const*>(&value), sizeof value};
  }

  /// Writes an entry, but does not keep it yet. Empty if there is no room.
  static std::string_view put_entry(std::initializer_list<std::string_view> parts) noexcept {
    std::size_t size = 0;
    for (std::string_view const part : parts) size += part.size();
    auto* const entry = reinterpret_cast<char*>(appender::ring.room_for_entry(size));
    if (entry == nullptr) return {};
    char* end = entry;
    // Not `copy`, which would link in the code for exceptions where nothing is optimized.
    for (std::string_view const part : parts) {
      for (char const c : part) *end++ = c;
    }
    return {entry, size};
  }

  /// Whether the last entry with this start has this text behind it.
  static bool is_repeated(std::string_view start, std::string_view text) noexcept {
    bool is_same = false;
    char const* const bytes = reinterpret_cast<char const*>(appender::ring.bytes);
    for (std::size_t at = sizeof(image_header), size = 0; at < appender::ring.header().names_end;
         at += 2 + size) {
      size = get_raw<std::uint16_t>(bytes + at);
      if (size < start.size() || std::memcmp(bytes + at + 2, start.data(), start.size()) != 0)
        continue;
      is_same = size - start.size() == text.size() &&
                (text.empty() ||
                 std::memcmp(bytes + at + 2 + start.size(), text.data(), text.size()) == 0);
    }
    return is_same;
  }

  static void add_entry(std::initializer_list<std::string_view> parts) noexcept {
    if (!appender::enter()) return appender::count_drop();
    std::string_view const entry = put_entry(parts);
    if (!entry.empty()) appender::ring.keep_entry(entry.size());
    appender::contexts.leave();
  }

  /// The names' bytes are the only memory that there is. Null if they are used up.
  template <class T>
  static T* make(entry_kind kind) noexcept {
    std::size_t const start = appender::ring.header().names_end + 2;
    std::size_t const gap = padded(start + 1) - start;
    std::byte* const entry = appender::ring.room_for_entry(gap + sizeof(T));
    if (entry == nullptr) return nullptr;
    put_raw(entry, kind);
    T* const made = new (entry + gap) T{};
    appender::ring.keep_entry(gap + sizeof(T));
    return made;
  }

  static bool answer(asked<&services::recording> /*what*/) noexcept {
    return platform::load_relaxed(gate()) != 0;
  }
  static void answer(asked<&services::set_switch> /*what*/, bool on) noexcept {
    platform::store_relaxed(gate(), on ? unopened_gate : 0);
  }
  static std::int64_t answer(asked<&services::step> /*what*/) noexcept {
    std::int64_t const number = inside([] { return ++state::step; });
    return number != 0 && platform::load_relaxed(gate()) != 0 ? number : -1;
  }
  static std::uint64_t answer(asked<&services::pair_clock> /*what*/,
                              std::uint64_t /*ticks*/) noexcept {
    return inside(appender::now);
  }
  static constexpr tensor_detail answer(asked<&services::tensor_setting> /*what*/) noexcept {
    return tensor_detail::shape;
  }
  static constexpr std::uint64_t answer(asked<&services::admit_tensor> /*what*/,
                                        std::uint64_t /*size*/) noexcept {
    return 0;
  }

  static void answer(asked<&services::name_thread> /*what*/, std::string_view name) noexcept {
    std::byte start[5];
    put_raw(put_raw(start, entry_kind::context_name), appender::context());
    name = cut_text(name, thread_name_limit);
    // A handler may name its timeline each time that it runs.
    if (!inside([&] { return is_repeated(bytes_of(start), name); }))
      add_entry({bytes_of(start), name});
  }
  static void answer(asked<&services::set_metadata> /*what*/, field const& fact) noexcept {
    add_entry({bytes_of(entry_kind::fact), bytes_of(fact.kind), bytes_of(fact.bits), fact.key,
               bytes_of('\0'), fact.text});
  }

  /// Only for interned names.
  static runtime_site* answer(asked<&services::find_site> /*what*/, site_view const& key) noexcept {
    std::string_view const text = cut_text(key.schema, text_limit);
    return inside([&]() -> runtime_site* {
      for (runtime_site* known = state::names; known != nullptr; known = known->by_key[0]) {
        if (known->key.schema == text) return known;
      }
      constexpr char start[7] = {static_cast<char>(site_kind::name)};  // no line, name or category
      auto* const made = make<runtime_site>(entry_kind::other);
      std::string_view const entry = made != nullptr ? put_entry({bytes_of(start), text}) : "";
      if (entry.empty()) return nullptr;
      made->words.head = head_of(appender::ring.keep_site(entry.size()), 0);
      made->gate = &gate();
      made->key.schema = {entry.data() + sizeof start, text.size()};
      made->by_key[0] = state::names;
      return state::names = made;
    });
  }

  /// Inside the claim, which it gives up if there is no slot.
  static async_slot* answer(asked<&services::open_async> /*what*/, claimed begin,
                            std::size_t /*size*/) noexcept {
    async_slot* slot = state::newest_slot;
    while (slot != nullptr && slot->id != 0) slot = slot->next;
    if (slot == nullptr) {
      if ((slot = make<async_slot>(entry_kind::slot)) == nullptr) {
        appender::contexts.leave();
        appender::count_drop();
        return nullptr;
      }
      slot->next = std::exchange(state::newest_slot, slot);
    }
    slot->site = std::uint64_t{appender::context()} << 32U | (begin.start.head & site_id_mask);
    slot->begin_ticks = std::uint64_t{appender::ring.epoch()} << 32U | begin.start.low;
    platform::keep_order();
    slot->id = ++state::async_count;
    return slot;
  }

  static void answer(asked<&services::end_async> /*what*/, async_slot* slot) noexcept {
    if (!appender::enter()) return appender::count_drop();
    async_end const end{{static_cast<std::uint32_t>(slot->site), async_end_head},
                        slot->id,
                        slot->begin_ticks,
                        appender::now()};
    if (appender::ring.make_room({platform::split(end.end_ticks).high, appender::context()},
                                 sizeof end, false)) {
      put_raw(appender::ring.position(), end);
      appender::ring.advance(sizeof end);
    } else {
      appender::count_drop();
    }
    slot->id = 0;
    appender::contexts.leave();
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
