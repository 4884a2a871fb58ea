#pragma once

#include <deque>
#include "analysis/import/binary/input.hpp"

namespace tracelet::analysis {

/// Reads a binary trace's lists of fields, and passes only those that are well formed.
class binary_fields {
 public:
  static constexpr std::size_t nesting_limit = 1024;

  /// A list's share of the memory limit. Every use of a key counts, since a sink may copy each.
  static std::size_t weight(field_list fields) noexcept {
    std::size_t bytes = 0;
    for (field const& f : fields) bytes += sizeof f + f.key.size() + f.text.size();
    return bytes;
  }

  /// The list lasts until the next call.
  field_list read(binary_input& in) {
    fields_.clear();
    text_.clear();
    groups_.clear();
    while (read_field(in)) {
    }
    // Only now has the text stopped moving.
    char const* text = text_.data();
    for (field& f : fields_) {
      if (f.kind != field_kind::text) continue;
      f.text = {text, static_cast<std::size_t>(std::exchange(f.bits, 0))};
      text += f.text.size();
    }
    in.refund(weight(fields_));
    return fields_;
  }

  void forget_keys(binary_input& in) noexcept {
    for (std::string const& key : keys_) in.refund(sizeof(std::string) + key.size());
    keys_.clear();
  }

 private:
  /// Returns false at the end of the list.
  bool read_field(binary_input& in) {
    std::uint64_t const head = in.number();
    field f{static_cast<field_kind>(head % (1U << binary_format::key_shift)),
            read_key(in, head >> binary_format::key_shift)};
    bool const in_array = !groups_.empty() && groups_.back() == field_kind::array;
    if (in_array || f.kind == field_kind::close) f.key = {};
    if (is_flow(f) && !groups_.empty()) in.fail("a flow is inside an object or an array");
    if (f.kind == field_kind::close && groups_.empty()) return false;
    in.charge(sizeof f + f.key.size());
    f.bits = read_value(in, f.kind);
    fields_.push_back(f);
    return true;
  }

  std::string_view read_key(binary_input& in, std::uint64_t code) {
    if (code == binary_format::no_key) return {};
    if (code == binary_format::new_key) {
      in.charge(sizeof(std::string));
      in.append_text(keys_.emplace_back());
      return keys_.back();
    }
    if (code - binary_format::first_key >= keys_.size()) in.fail("a key is not defined");
    return keys_[static_cast<std::size_t>(code - binary_format::first_key)];
  }

  /// Returns the field's bits, or for a text its size.
  std::uint64_t read_value(binary_input& in, field_kind kind) {
    switch (kind) {
      case field_kind::null: return 0;
      case field_kind::boolean: return in.number() != 0 ? 1 : 0;
      case field_kind::integer: return unzigzag(in.number());
      case field_kind::unsigned_integer:
      case field_kind::pointer:
      case field_kind::flow_out:
      case field_kind::flow_in: return in.number();
      case field_kind::real:
      case field_kind::real32: return in.eight_bytes();
      case field_kind::text: {
        std::size_t const from = text_.size();
        in.append_text(text_);
        return text_.size() - from;
      }
      case field_kind::object:
      case field_kind::array:
        if (groups_.size() == nesting_limit) in.fail("arguments nest over 1024 deep");
        groups_.push_back(kind);
        return 0;
      case field_kind::close: groups_.pop_back(); return 0;
    }
    in.fail("a field is of an unknown kind");
  }

  std::deque<std::string> keys_;  // a deque never moves them
  std::vector<field> fields_;
  std::vector<field_kind> groups_;
  std::string text_;
};

}  // namespace tracelet::analysis
