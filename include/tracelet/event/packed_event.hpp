#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/event.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

// The one way to copy what an event only views. Its names, ids and arguments become words that hold
// no pointer, and so can be moved or written to a file. Its other members are the caller's to keep.

/// Two texts take a word for their sizes, and then their bytes.
constexpr std::size_t packed_size(std::string_view first, std::string_view second) noexcept {
  return 1 + (first.size() + second.size() + 7) / 8;
}

inline std::uint64_t* pack_texts(std::string_view first, std::string_view second,
                                 std::uint64_t* out) noexcept {
  *out = std::uint64_t{first.size()} << 32 | second.size();
  char* const text = reinterpret_cast<char*>(out + 1);
  if (!first.empty()) std::memcpy(text, first.data(), first.size());
  if (!second.empty()) std::memcpy(text + first.size(), second.data(), second.size());
  return out + packed_size(first, second);
}

inline std::uint64_t const* unpack_texts(std::uint64_t const* in, std::string_view& first,
                                         std::string_view& second) noexcept {
  char const* const text = reinterpret_cast<char const*>(in + 1);
  first = {text, static_cast<std::uint32_t>(*in >> 32)};
  second = {text + first.size(), static_cast<std::uint32_t>(*in)};
  return in + packed_size(first, second);
}

/// In words.
constexpr std::size_t packed_size(event const& e) noexcept {
  std::size_t size = 3 + packed_size(e.name, e.category);
  for (field const& f : e.args) size += 2 + packed_size(f.key, f.text);
  return size;
}

/// `out` has room for `packed_size(e)` words.
inline void pack_event(event const& e, std::uint64_t* out) noexcept {
  out[0] = std::uint64_t{e.args.size()} << 32 | e.name_id;
  out[1] = e.id;
  out[2] = e.site;
  out = pack_texts(e.name, e.category, out + 3);
  for (field const& f : e.args) {
    out[0] = static_cast<std::uint64_t>(f.kind);
    out[1] = f.bits;
    out = pack_texts(f.key, f.text, out + 2);
  }
}

/// Appends to `words`. Returns false, and changes nothing, if memory ran out.
TRACELET_DETAIL_NOINLINE inline bool pack_event(event const& e,
                                                buffer<std::uint64_t>& words) noexcept {
  std::uint64_t* const out = words.extend(packed_size(e));
  if (out != nullptr) pack_event(e, out);
  return out != nullptr;
}

constexpr std::size_t packed_arg_count(std::uint64_t const* in) noexcept {
  return static_cast<std::size_t>(in[0] >> 32);
}

/// Makes `e` view the words and `args`, which has room for the arguments, or is null to leave them
/// out. Returns the end of the packed event.
inline std::uint64_t const* unpack_event(std::uint64_t const* in, event& e, field* args) noexcept {
  std::size_t const count = packed_arg_count(in);
  e.name_id = static_cast<std::uint32_t>(in[0]);
  e.id = in[1];
  e.site = static_cast<std::uint32_t>(in[2]);
  e.args = {args, args != nullptr ? count : 0};
  in = unpack_texts(in + 3, e.name, e.category);
  for (std::size_t at = 0; at < count; ++at) {
    field f{static_cast<field_kind>(in[0]), {}, in[1]};
    in = unpack_texts(in + 2, f.key, f.text);
    if (args != nullptr) args[at] = f;
  }
  return in;
}

/// The same, replacing the contents of `args`.
TRACELET_DETAIL_NOINLINE inline std::uint64_t const* unpack_event(std::uint64_t const* in, event& e,
                                                                  buffer<field>& args) noexcept {
  args.clear();
  return unpack_event(in, e, args.extend(packed_arg_count(in)));
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
