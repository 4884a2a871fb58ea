#pragma once

#include <bit>
#include <string_view>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/field.hpp>
#include <tracelet/record/values.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Turns the values of records back into fields, by their site's schema. A run-time name becomes a
/// text field without a key. Schema and bytes may come from a damaged file.
class payload_reader {
 public:
  payload_reader(buffer<site_view> const& sites, scratch& memory) noexcept
      : sites_(&sites), fields_(memory), copies_(memory) {}

  void clear() noexcept {
    fields_.clear();
    copies_.clear();
  }

  /// Adds one record's fields, and returns where the next record starts, or null if it is damaged.
  TRACELET_DETAIL_NOINLINE std::byte const* read(std::string_view schema, std::byte const* start,
                                                 std::byte const* end) noexcept {
    at_ = start;
    end_ = end;
    schema_ = schema;
    skipping_ = false;
    while (!schema_.empty()) {
      if (!read_value({}, 0)) return nullptr;
    }
    std::size_t const size = padded(static_cast<std::size_t>(at_ - start));
    return size <= static_cast<std::size_t>(end - start) ? start + size : nullptr;
  }

  void add(field const& f) noexcept {
    if (!skipping_) fields_.push(f);
  }

  std::size_t size() const noexcept { return fields_.size(); }
  void erase(std::size_t at, std::size_t count) noexcept { fields_.erase(at, count); }

  /// Valid until the next call of any function, and as long as the records.
  field_list fields() noexcept {
    if (!copies_.empty()) find_copies();
    return fields_.view();
  }

 private:
  static constexpr int depth_limit = 64;
  /// Far above any event's. In a damaged schema, the elements of nested ranges may take no bytes.
  static constexpr std::size_t field_limit = std::size_t{1} << 18U;

  char next_code() noexcept {
    if (schema_.empty()) return '\0';
    char const code = schema_.front();
    schema_.remove_prefix(1);
    return code;
  }

  /// Null if the record is too short. While skipping, zeros.
  std::byte const* take(std::size_t size) noexcept {
    static constexpr std::byte zeros[16]{};
    if (skipping_) return zeros;
    if (size > static_cast<std::size_t>(end_ - at_)) return nullptr;
    at_ += size;
    return at_ - size;
  }

  TRACELET_DETAIL_NOINLINE bool read_value(std::string_view key, int depth) noexcept {
    if (depth > depth_limit) return false;
    switch (char const code = next_code()) {
      case ':': {
        std::size_t const size = schema_.find('\0');
        if (size == std::string_view::npos) return false;
        key = {schema_.data(), size};
        schema_.remove_prefix(size + 1);
        return read_value(key, depth + 1);
      }
      case '?': return read_optional(key, depth);
      case '{': return read_group({field_kind::object, key}, '}', depth);
      case '(': return read_group({field_kind::array, key}, ')', depth);
      case '|': return read_group({field_kind::null, key}, ')', depth);
      case '[': return read_range({field_kind::array, key}, depth);
      case 'm': return read_range({field_kind::object, key}, depth);
      case 'q':
      case 'Q': return read_huge(key, code == 'q');
      case 't':
      case 'n': return read_text(key);
      default: return read_scalar(key, code);
    }
  }

  TRACELET_DETAIL_COLD bool read_optional(std::string_view key, int depth) noexcept {
    std::byte const* const present = take(1);
    if (present == nullptr) return false;
    bool const was_skipping = skipping_;
    skipping_ = *present == std::byte{0};
    bool const good = read_value(key, depth + 1);
    skipping_ = was_skipping;
    return good;
  }

  /// With a null as its `opening` it is a choice, which has that only if it has nothing else.
  TRACELET_DETAIL_COLD bool read_group(field const& opening, char closer, int depth) noexcept {
    bool const is_choice = opening.kind == field_kind::null;
    std::size_t const before = fields_.size();
    if (!is_choice) add(opening);
    while (!schema_.starts_with(closer)) {
      if (!read_value(is_choice ? opening.key : std::string_view(), depth + 1)) return false;
    }
    schema_.remove_prefix(1);
    if (!is_choice) add({field_kind::close});
    if (fields_.size() == before) add(opening);
    return true;
  }

  TRACELET_DETAIL_COLD bool read_range(field const& opening, int depth) noexcept {
    std::byte const* const header = take(2);
    if (header == nullptr) return false;
    auto const length = get_raw<std::uint16_t>(header);
    bool const is_map = opening.kind == field_kind::object, was_skipping = skipping_;
    if (is_map && next_code() != 't') return false;
    add(opening);
    // Without elements, it still has to pass over their schema.
    std::string_view const element = schema_;
    unsigned left = length & length_mask;
    skipping_ = left == 0;
    do {
      schema_ = element;
      std::string_view key;
      if ((is_map && !take_key(key)) || !read_value(key, depth + 1)) return false;
    } while (left-- > 1 && fields_.size() < field_limit);
    skipping_ = was_skipping;
    if ((length & cut_flag) != 0) add(text_field(is_map ? ellipsis : "", ellipsis));
    add({field_kind::close});
    return fields_.size() < field_limit;
  }

  TRACELET_DETAIL_INLINE bool take_key(std::string_view& key) noexcept {
    std::byte const* const header = take(2);
    std::size_t const size = header != nullptr ? get_raw<std::uint16_t>(header) & length_mask : 0;
    std::byte const* const text = take(size);
    key = {reinterpret_cast<char const*>(text), text != nullptr ? size : 0};
    return header != nullptr && text != nullptr;
  }

  /// One that needs over 64 bits becomes its digits, as text.
  TRACELET_DETAIL_COLD bool read_huge(std::string_view key, bool is_signed) noexcept {
    std::byte const* const at = take(16);
    if (at == nullptr) return false;
    auto low = get_raw<std::uint64_t>(at);
    auto high = get_raw<std::uint64_t>(at + 8);
    if constexpr (std::endian::native == std::endian::big) std::swap(low, high);
    bool const is_negative = is_signed && high >> 63U != 0;
    if (is_negative ? ~high == 0 && low >> 63U != 0 : high == 0) {
      add({is_negative ? field_kind::integer : field_kind::unsigned_integer, key, low});
      return true;
    }
    if (is_negative) high = ~high + ((low = 0 - low) == 0 ? 1 : 0);
    char digits[40];
    char* first = std::end(digits);
    while ((low | high) != 0) {
      std::uint64_t const middle = high % 10 << 32U | low >> 32U;
      std::uint64_t const last = middle % 10 << 32U | (low & 0xFFFF'FFFFU);
      *--first = static_cast<char>('0' + last % 10);
      high /= 10;
      low = middle / 10 << 32U | last / 10;
    }
    if (is_negative) *--first = '-';
    add_copy(key, {first, static_cast<std::size_t>(std::end(digits) - first)}, "");
    return true;
  }

  TRACELET_DETAIL_NOINLINE bool read_text(std::string_view key) noexcept {
    std::byte const* const header = take(2);
    if (header == nullptr) return false;
    auto const length = get_raw<std::uint16_t>(header);
    if ((length & interned_flags) == interned_flags) return read_interned(key, length);
    std::size_t const size = length & length_mask;
    auto const* const text = reinterpret_cast<char const*>(take(size));
    if (text == nullptr) return false;
    if ((length & cut_flag) != 0) {
      add_copy(key, {text, size}, ellipsis);
    } else {
      add((length & null_flag) != 0 ? field{field_kind::null, key} : text_field(key, {text, size}));
    }
    return (length & id_flag) == 0 || read_scalar("id", 'l');
  }

  TRACELET_DETAIL_LIGHT bool read_interned(std::string_view key, std::uint16_t flags) noexcept {
    std::byte const* const at = take(4);
    if (at == nullptr) return false;
    std::size_t const id = get_raw<std::uint32_t>(at);
    if (id > sites_->size()) return false;
    add(text_field(key, id != 0 ? (*sites_)[id - 1].schema : not_interned));
    return (flags & id_flag) == 0 || read_scalar("id", 'l');
  }

  TRACELET_DETAIL_NOINLINE bool read_scalar(std::string_view key, char code) noexcept {
    constexpr std::string_view codes = "csilCSILbfdp><";
    constexpr std::uint8_t sizes[] = {1, 2, 4, 8, 1, 2, 4, 8, 1, 4, 8, 8, 8, 8};
    constexpr field_kind others[] = {field_kind::boolean,  field_kind::real32,
                                     field_kind::real,     field_kind::pointer,
                                     field_kind::flow_out, field_kind::flow_in};
    std::size_t const type = codes.find(code);
    std::byte const* const at = type < codes.size() ? take(sizes[type]) : nullptr;
    if (at == nullptr) return false;
    std::uint64_t bits = sizes[type] == 8   ? get_raw<std::uint64_t>(at)
                         : sizes[type] == 4 ? get_raw<std::uint32_t>(at)
                         : sizes[type] == 2 ? get_raw<std::uint16_t>(at)
                                            : get_raw<std::uint8_t>(at);
    if (type < 4) {
      std::uint64_t const sign = std::uint64_t{1} << (8U * sizes[type] - 1);
      bits = (bits ^ sign) - sign;
    }
    if (code == 'f') bits = std::bit_cast<std::uint64_t>(double{get_raw<float>(at)});
    add({type < 4   ? field_kind::integer
         : type < 8 ? field_kind::unsigned_integer
                    : others[type - 8],
         key, bits});
    return true;
  }

  // For text that is not in the record as it is. The copies may move, so `bits` notes where each
  // starts.
  TRACELET_DETAIL_COLD void add_copy(std::string_view key, std::string_view text,
                                     std::string_view ending) noexcept {
    std::size_t const start = copies_.size();
    if (!copies_.append(text) || !copies_.append(ending)) return add({field_kind::null, key});
    add({field_kind::text, key, start + 1, {copies_.data() + start, copies_.size() - start}});
  }
  TRACELET_DETAIL_COLD void find_copies() noexcept {
    for (field& f : fields_) {
      if (f.kind != field_kind::text || f.bits == 0) continue;
      f.text = {copies_.data() + (f.bits - 1), f.text.size()};
      f.bits = 0;
    }
  }

  buffer<site_view> const* sites_;
  buffer<field> fields_;
  buffer<char> copies_;
  std::string_view schema_;
  std::byte const* at_ = nullptr;
  std::byte const* end_ = nullptr;
  bool skipping_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
