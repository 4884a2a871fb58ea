#pragma once

#include <cstdint>
#include <string_view>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/event.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Copies events, without their times, into words of scratch memory and back.
class event_packer {
 public:
  explicit event_packer(scratch& memory) noexcept : args_(memory) {}

  /// Returns false, and changes nothing, if memory ran out.
  TRACELET_DETAIL_NOINLINE static bool pack(event const& e, buffer<std::uint64_t>& words) noexcept {
    std::size_t size = 3 + words_for(e.name, e.category);
    for (field const& f : e.args) size += 3 + words_for(f.key, f.text);
    std::uint64_t* out = words.extend(size);
    if (out == nullptr) return false;
    *out++ = std::uint64_t{e.args.size()} << 32 | e.name_id;
    *out++ = e.id;
    out = put_texts(out, e.name, e.category);
    for (field const& f : e.args) {
      *out++ = static_cast<std::uint64_t>(f.kind);
      *out++ = f.bits;
      out = put_texts(out, f.key, f.text);
    }
    return true;
  }

  /// Fills in the names, the id and the arguments of `e`, which last until the next call. Returns
  /// the end of the packed event.
  TRACELET_DETAIL_NOINLINE std::uint64_t const* unpack(std::uint64_t const* in, event& e) noexcept {
    std::size_t count = count_args(in);
    e.name_id = static_cast<std::uint32_t>(in[0]);
    e.id = in[1];
    in = get_texts(in + 2, e.name, e.category);
    for (args_.clear(); count != 0; --count) {
      field f{static_cast<field_kind>(in[0]), {}, in[1]};
      in = get_texts(in + 2, f.key, f.text);
      args_.push(f);
    }
    e.args = args_.view();
    return in;
  }

  static std::size_t count_args(std::uint64_t const* in) noexcept {
    return static_cast<std::size_t>(in[0] >> 32);
  }

 private:
  static std::size_t words_for(std::string_view first, std::string_view second) noexcept {
    return (first.size() + second.size() + 7) / 8;
  }

  static std::uint64_t* put_texts(std::uint64_t* out, std::string_view first,
                                  std::string_view second) noexcept {
    *out++ = std::uint64_t{first.size()} << 32 | second.size();
    char* const text = reinterpret_cast<char*>(out);
    if (!first.empty()) std::memcpy(text, first.data(), first.size());
    if (!second.empty()) std::memcpy(text + first.size(), second.data(), second.size());
    return out + words_for(first, second);
  }

  static std::uint64_t const* get_texts(std::uint64_t const* in, std::string_view& first,
                                        std::string_view& second) noexcept {
    char const* const text = reinterpret_cast<char const*>(in + 1);
    first = {text, static_cast<std::uint32_t>(*in >> 32)};
    second = {text + first.size(), static_cast<std::uint32_t>(*in)};
    return in + 1 + words_for(first, second);
  }

  buffer<field> args_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
