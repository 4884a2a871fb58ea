#include <fmt/format.h>

#include "analysis/base/plain_text.hpp"
#include "analysis/export/flat/column_names.hpp"
#include "analysis/export/flat/flat_spans.hpp"

namespace tracelet::analysis {
namespace {

class flat_csv {
 public:
  flat_csv(argument_columns const& columns, byte_sink& out)
      : columns_(&columns), out_(&out), cells_(columns.size() + (columns.has_more() ? 1 : 0)) {
    for_each_column(flat_row{}, [&]<class Value>(char const* name, Value const& /*value*/) {
      put(std::string_view(column_key<Value>(name)));
    });
    column_names names;
    for (std::uint32_t at = 0; at < columns.size(); ++at)
      put(std::string_view(names.add(columns.key(at))));
    if (columns.has_more()) put(std::string_view("other_args"));
    end_line();
  }

  void write(flat_row const& row, std::string_view arguments) {
    for_each_column(row, [&](char const* /*name*/, auto const& value) { put(value); });
    flat_spans::for_each_argument(arguments, [&](std::size_t column, field const& value) {
      cells_[column] = column < columns_->size() ? cell_text(value, columns_->type_at(column))
                                                 : csv_text(value.text);
    });
    for (std::string& cell : cells_) {
      put_cell(cell);
      cell.clear();
    }
    end_line();
    if (lines_.size() >= 64 * 1024) send();
  }

  void send() {
    out_->write(lines_);
    lines_.clear();
  }

 private:
  void put_cell(std::string_view text) {
    if (std::exchange(is_in_line_, true)) lines_ += ',';
    lines_ += text;
  }

  void end_line() {
    lines_ += '\n';
    is_in_line_ = false;
  }

  void put(std::integral auto number) {
    fmt::format_int const digits(number);
    put_cell({digits.data(), digits.size()});
  }
  void put(std::string_view text) { put_cell(csv_text(text)); }
  void put(nanoseconds time) { put_cell(microseconds_text(time.count())); }
  void put(flag value) { put_cell(value.set ? "true" : "false"); }
  /// Always in quotes, since a reader that sees none in the first rows may expect none later.
  void put(name_text name) { put_cell(csv_text(name.text, true)); }

  template <class T>
  void put(std::optional<T> const& value) {
    value ? put(*value) : put_cell({});
  }

  static std::string cell_text(field const& value, argument_columns::type column) {
    using type = argument_columns::type;
    type const own = argument_columns::type_of(value);
    if (own == type::none) return {};
    std::string text = value_text({&value, 1}, value);
    if (own == type::text) return csv_text(text);
    bool const looks_whole = text.find_first_not_of("-0123456789") == std::string::npos;
    return column == type::real && looks_whole ? text + ".0" : text;
  }

  argument_columns const* columns_;
  byte_sink* out_;
  std::vector<std::string> cells_;
  std::string lines_;
  bool is_in_line_ = false;
};

}  // namespace

// DuckDB settles a column's type on the first rows. So the rare spans that would overturn it go
// first.
void write_flat_csv(flat_spans const& spans, byte_sink& out) {
  flat_csv csv(spans.columns, out);
  flat_spans::block rows;
  for (bool const takes_surprises : {true, false}) {
    for (std::size_t number = 0; number < spans.block_count(); ++number) {
      auto const own = spans.surprises.find(number);
      if (takes_surprises && own == spans.surprises.end()) continue;
      spans.load(number, rows);
      rows.for_each([&](flat_row const& row, std::string_view arguments) {
        bool const is_surprise = own != spans.surprises.end() && own->second.contains(row.span_id);
        if (is_surprise == takes_surprises) csv.write(row, arguments);
      });
    }
  }
  csv.send();
}

}  // namespace tracelet::analysis
