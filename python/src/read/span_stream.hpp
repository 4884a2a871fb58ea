#pragma once

#include <cerrno>
#include <memory>
#include <tracelet/record/layout.hpp>

#include "analysis/base/value_text.hpp"
#include "analysis/export/flat/column_names.hpp"
#include "analysis/export/flat/flat_spans.hpp"
#include "read/arrow_column.hpp"

namespace tracelet::python {

/// What a stream holds beside the fixed columns.
struct stream_layout {
  std::vector<column_spec> arguments;  // by their keys
  bool has_other_arguments = false, has_sources = false;
};

/// Gives a spool's rows as an Arrow stream, a batch for each block. It never calls Python.
class span_stream {
 public:
  static void open(std::shared_ptr<flat_spans> spool, stream_layout const& layout,
                   arrow_stream& out) {
    auto const get_schema = [](arrow_stream* stream, arrow_schema* schema) {
      return guarded(stream,
                     [&](span_stream const& self) { export_schema(self.columns_, *schema); });
    };
    auto const get_next = [](arrow_stream* stream, arrow_array* batch) {
      return guarded(stream, [&](span_stream& self) { self.next(*batch); });
    };
    auto const last_error = [](arrow_stream* stream) {
      return static_cast<span_stream*>(stream->owner)->error_.c_str();
    };
    out = {get_schema, get_next, last_error, &release_owner<span_stream>,
           new span_stream(std::move(spool), layout)};
  }

 private:
  using batch = std::vector<std::unique_ptr<arrow_column>>;
  static constexpr std::size_t unused = SIZE_MAX;

  span_stream(std::shared_ptr<flat_spans> spool, stream_layout const& layout)
      : spool_(std::move(spool)), has_sources_(layout.has_sources) {
    using enum argument_columns::type;
    for_each_column(flat_row{}, [&]<class Value>(char const* name, Value const& value) {
      columns_.push_back({column_key<Value>(name), type_of(value)});
    });
    column_names names;
    for (column_spec const& argument : layout.arguments) {
      std::size_t const spooled = spool_->columns.find(argument.name);
      if (spooled < spool_->columns.size()) places_[spooled] = columns_.size();
      columns_.push_back({names.add(argument.name), argument.type == none ? text : argument.type});
    }
    if (layout.has_other_arguments) {
      places_.back() = columns_.size();
      columns_.push_back({"other_args", text});
    }
    if (has_sources_) columns_.insert(columns_.end(), {{"file", text}, {"rank", integer}});
  }

  static int guarded(arrow_stream* stream, auto const& work) noexcept {
    auto& self = *static_cast<span_stream*>(stream->owner);
    try {
      work(self);
      return 0;
    } catch (std::exception const& error) {
      self.error_ = error.what();
      return EIO;
    }
  }

  void next(arrow_array& out) {
    std::size_t rows = 0;
    while (rows == 0 && next_block_ < spool_->block_count()) {
      spool_->load(next_block_++, block_);
      rows = block_.size();
    }
    if (rows == 0) return void(out = {});
    batch cells;
    for (column_spec const& column : columns_)
      cells.push_back(std::make_unique<arrow_column>(column.type, rows));
    std::size_t row = 0;
    block_.for_each([&](flat_row const& span, std::string_view arguments) {
      fill_row(cells, row++, span, arguments);
    });
    export_batch(std::move(cells), rows, out);
  }

  void fill_row(batch const& cells, std::size_t row, flat_row const& span,
                std::string_view arguments) const {
    auto cell = cells.begin();
    for_each_column(span,
                    [&](char const* /*name*/, auto const& value) { put(**cell++, row, value); });
    flat_spans::for_each_argument(arguments, [&](std::size_t column, field const& value) {
      if (places_[column] != unused && value.kind != field_kind::null)
        fill(*cells[places_[column]], row, value);
    });
    if (!has_sources_) return;
    put(*cells.end()[-2], row, std::string_view(spool_->sources[block_.trace()].path));
    put(*cells.back(), row, spool_->sources[block_.trace()].rank);
  }

  template <class Value>
  static column_type type_of(Value const& /*value*/) {
    if (std::same_as<Value, nanoseconds>) return column_type::real;
    if (std::same_as<Value, flag>) return column_type::boolean;
    bool const is_text = std::same_as<Value, name_text> || std::same_as<Value, std::string_view>;
    return is_text ? column_type::text : column_type::integer;
  }

  static void put(arrow_column& column, std::size_t row, std::integral auto number) {
    column.set(row, number);
  }
  static void put(arrow_column& column, std::size_t row, flag value) { column.set(row, value.set); }
  static void put(arrow_column& column, std::size_t row, name_text name) {
    column.set(row, name.text);
  }
  static void put(arrow_column& column, std::size_t row, std::string_view text) {
    if (!text.empty()) column.set(row, text);
  }
  static void put(arrow_column& column, std::size_t row, nanoseconds time) {
    column.set(row, static_cast<double>(static_cast<long double>(time.count()) / 1000));
  }
  template <class T>
  static void put(arrow_column& column, std::size_t row, std::optional<T> const& value) {
    if (value) put(column, row, *value);
  }

  /// A value that does not fit the type which the user asked for stays null.
  static void fill(arrow_column& column, std::size_t row, field const& value) {
    bool const is_text = value.kind == field_kind::text;
    if (column.type() == column_type::text) {
      return is_text ? column.set(row, value.text)
                     : column.set(row, std::string_view(value_text({&value, 1}, value)));
    }
    field const meant = is_text ? parse_field({}, value.text) : value;
    if (column.type() == column_type::real && meant.is_number())
      return column.set(row, meant.as_real());
    if (column.type() != argument_columns::type_of(meant)) return;
    column.type() == column_type::boolean ? column.set(row, meant.bits != 0)
                                          : column.set(row, meant.as_integer());
  }

  std::shared_ptr<flat_spans> spool_;
  std::vector<column_spec> columns_;
  /// The column of each of the spool's, and last that of the other arguments.
  std::vector<std::size_t> places_ = std::vector<std::size_t>(argument_columns::most + 1, unused);
  bool has_sources_;
  flat_spans::block block_;
  std::size_t next_block_ = 0;
  std::string error_;
};

}  // namespace tracelet::python
