#pragma once

#include <algorithm>
#include <cerrno>
#include <memory>
#include <tracelet/record/layout.hpp>
#include <vector>

#include "read/arrow_column.hpp"
#include "read/span_spool.hpp"

namespace tracelet::python {

/// What a stream holds beside the fixed columns.
struct stream_layout {
  std::vector<column_spec> arguments;  // by their keys
  bool has_other_arguments = false, has_sources = false;
};

/// Gives a spool's rows as an Arrow stream, a batch for each block. It never calls Python.
class span_stream {
 public:
  static void open(std::shared_ptr<span_spool> spool, stream_layout const& layout,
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

  span_stream(std::shared_ptr<span_spool> spool, stream_layout const& layout)
      : spool_(std::move(spool)), has_sources_(layout.has_sources) {
    using enum cli::argument_columns::type;
    columns_ = {{"span_id", integer}, {"parent_id", integer}, {"depth", integer}, {"name", text},
                {"category", text},   {"pid", integer},       {"tid", integer},   {"thread", text},
                {"step", integer},    {"ts_us", real},        {"dur_us", real},   {"self_us", real},
                {"async", boolean},   {"device", boolean}};
    for (column_spec const& argument : layout.arguments) {
      std::size_t const spooled = spool_->columns.find(argument.name);
      if (spooled < spool_->columns.size()) places_[spooled] = columns_.size();
      columns_.push_back({"arg." + argument.name, argument.type == none ? text : argument.type});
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
      rows =
          static_cast<std::size_t>(std::count_if(block_.spans.begin(), block_.spans.end(),
                                                 [](auto const& s) { return s.row.has_value(); }));
    }
    if (rows == 0) return void(out = {});
    batch cells;
    for (column_spec const& column : columns_)
      cells.push_back(std::make_unique<arrow_column>(column.type, rows));
    std::size_t row = 0, arguments_start = 0;
    for (spooled_span const& span : block_.spans) {
      std::size_t const from = std::exchange(arguments_start, span.arguments_end);
      if (!span.row) continue;
      fill_fixed(cells, row, span);
      fill_arguments(cells, row++,
                     std::string_view(block_.arguments).substr(from, span.arguments_end - from));
    }
    export_batch(std::move(cells), rows, out);
  }

  void fill_fixed(batch const& cells, std::size_t row, spooled_span const& span) const {
    std::size_t at = 0;
    auto const put = [&](auto value) { cells[at++]->set(row, value); };
    auto const put_if = [&](auto const& value) { value ? put(*value) : void(++at); };
    auto const put_text = [&](std::string_view text) { text.empty() ? void(++at) : put(text); };
    auto const put_time = [&](std::int64_t time_ns) {
      put(static_cast<double>(static_cast<long double>(time_ns) / 1000));
    };
    cli::flat_span const& flat = *span.row;
    put(flat.id);
    put_if(flat.parent_id);
    put(flat.depth);
    put(spool_->texts[span.name]);
    put_text(spool_->texts[span.category]);
    put(span.pid);
    put(span.tid);
    put_text(spool_->texts[span.thread]);
    put_if(flat.step);
    put_time(span.start_ns);
    put_time(span.duration_ns);
    put_time(flat.self_ns);
    put(flat.place == cli::span_place::async);
    put(flat.place == cli::span_place::device);
    if (!has_sources_) return;
    at = cells.size() - 2;
    put_text(spool_->sources[block_.trace].path);
    put_if(spool_->sources[block_.trace].rank);
  }

  void fill_arguments(batch const& cells, std::size_t row, std::string_view bytes) const {
    while (!bytes.empty()) {
      auto const head = detail::get_raw<spooled_argument>(bytes.data());
      field const value{head.kind, {}, head.bits, bytes.substr(sizeof head, head.size)};
      bytes.remove_prefix(sizeof head + head.size);
      if (places_[head.column] != unused && value.kind != field_kind::null)
        fill(*cells[places_[head.column]], row, value);
    }
  }

  /// A value that does not fit the type which the user asked for stays null.
  static void fill(arrow_column& column, std::size_t row, field const& value) {
    bool const is_text = value.kind == field_kind::text;
    if (column.type() == column_type::text) {
      return is_text ? column.set(row, value.text)
                     : column.set(row, std::string_view(detail::value_text({&value, 1}, value)));
    }
    field const meant = is_text ? detail::parse_field({}, value.text) : value;
    if (column.type() == column_type::real && meant.is_number())
      return column.set(row, meant.as_real());
    if (column.type() != cli::argument_columns::type_of(meant)) return;
    column.type() == column_type::boolean ? column.set(row, meant.bits != 0)
                                          : column.set(row, meant.as_integer());
  }

  std::shared_ptr<span_spool> spool_;
  std::vector<column_spec> columns_;
  /// The column of each of the spool's, and last that of the other arguments.
  std::vector<std::size_t> places_ =
      std::vector<std::size_t>(cli::argument_columns::most + 1, unused);
  bool has_sources_;
  spooled_block block_;
  std::size_t next_block_ = 0;
  std::string error_;
};

}  // namespace tracelet::python
