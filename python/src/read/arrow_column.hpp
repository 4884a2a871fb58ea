#pragma once

#include <array>
#include <bit>
#include <memory>
#include <tracelet/base/utf8.hpp>

#include "analysis/export/flat/argument_columns.hpp"
#include "read/arrow.hpp"

namespace tracelet::python {

using namespace analysis;

using column_type = argument_columns::type;

struct column_spec {
  std::string name;
  column_type type;
};

/// Arrow's text must be UTF-8.
inline void append_valid(std::string& to, std::string_view text) {
  unsigned char bits = 0;
  for (char const c : text) bits |= static_cast<unsigned char>(c);
  if (bits < 0x80) return void(to.append(text));
  while (!text.empty()) {
    std::size_t const length = detail::character_length(text);
    to.append(length != 0 ? text.substr(0, length) : detail::replacement_character);
    text.remove_prefix(length != 0 ? length : 1);
  }
}

/// One column of a batch. Rows are set in rising order, and those that are not stay null.
class arrow_column {
 public:
  arrow_column(column_type type, std::size_t rows)
      : type_(type), rows_(rows), present_(rows / 64 + 1) {
    if (type == column_type::text) {
      offsets_.reserve(rows + 1);
    } else {
      words_.resize(type == column_type::boolean ? rows / 64 + 1 : rows);
    }
  }

  column_type type() const noexcept { return type_; }

  void set(std::size_t row, std::integral auto number) noexcept {
    set_word(row, static_cast<std::uint64_t>(number));
  }
  void set(std::size_t row, double number) noexcept {
    set_word(row, std::bit_cast<std::uint64_t>(number));
  }
  void set(std::size_t row, bool is_set) noexcept {
    set_bit(present_, row, true);
    set_bit(words_, row, is_set);
  }
  void set(std::size_t row, std::string_view text) {
    set_bit(present_, row, true);
    // A key that comes twice keeps its last value.
    if (offsets_.size() > row) text_.resize(static_cast<std::size_t>(offsets_[row]));
    while (offsets_.size() <= row) offsets_.push_back(static_cast<std::int32_t>(text_.size()));
    append_valid(text_, text);
  }

  static void hand_over(std::unique_ptr<arrow_column> column, arrow_array& out) {
    arrow_column& c = *column;
    bool const is_text = c.type_ == column_type::text;
    if (is_text) c.offsets_.resize(c.rows_ + 1, static_cast<std::int32_t>(c.text_.size()));
    c.buffers_ = {c.present_.data(),
                  is_text ? static_cast<void*>(c.offsets_.data()) : c.words_.data(),
                  c.text_.data()};
    auto const rows = static_cast<std::int64_t>(c.rows_);
    std::int64_t nulls = rows;
    for (std::uint64_t const word : c.present_) nulls -= std::popcount(word);
    out = {rows,
           nulls,
           0,
           is_text ? 3 : 2,
           0,
           c.buffers_.data(),
           nullptr,
           nullptr,
           &release_owner<arrow_column>,
           column.release()};
  }

 private:
  static_assert(std::endian::native == std::endian::little, "Arrow numbers the bits of bytes");

  static void set_bit(std::vector<std::uint64_t>& bits, std::size_t row, bool is_set) noexcept {
    std::uint64_t const bit = std::uint64_t{1} << row % 64;
    bits[row / 64] = is_set ? bits[row / 64] | bit : bits[row / 64] & ~bit;
  }

  void set_word(std::size_t row, std::uint64_t word) noexcept {
    set_bit(present_, row, true);
    words_[row] = word;
  }

  column_type type_;
  std::size_t rows_;
  std::vector<std::uint64_t> present_, words_;
  std::vector<std::int32_t> offsets_;
  std::string text_;
  std::array<void const*, 3> buffers_{};
};

inline void export_schema(std::span<column_spec const> columns, arrow_schema& out) {
  constexpr char const* formats[] = {"u", "b", "l", "g", "u"};  // by `column_type`
  constexpr std::int64_t nullable = 2;
  auto children = std::make_unique<arrow_children<arrow_schema>>(columns.size());
  for (std::size_t at = 0; at < columns.size(); ++at) {
    auto name = std::make_unique<std::string>();
    append_valid(*name, columns[at].name);
    (*children)[at] = {formats[static_cast<int>(columns[at].type)],
                       name->c_str(),
                       nullptr,
                       nullable,
                       0,
                       nullptr,
                       nullptr,
                       &release_owner<std::string>,
                       name.release()};
  }
  out = {"+s",
         "",
         nullptr,
         0,
         std::ssize(columns),
         children->data(),
         nullptr,
         &release_owner<arrow_children<arrow_schema>>,
         children.release()};
}

inline void export_batch(std::vector<std::unique_ptr<arrow_column>> columns, std::size_t rows,
                         arrow_array& out) {
  static void const* no_nulls[] = {nullptr};
  auto children = std::make_unique<arrow_children<arrow_array>>(columns.size());
  for (std::size_t at = 0; at < columns.size(); ++at)
    arrow_column::hand_over(std::move(columns[at]), (*children)[at]);
  out = {static_cast<std::int64_t>(rows),
         0,
         0,
         1,
         std::ssize(columns),
         no_nulls,
         children->data(),
         nullptr,
         &release_owner<arrow_children<arrow_array>>,
         children.release()};
}

}  // namespace tracelet::python
