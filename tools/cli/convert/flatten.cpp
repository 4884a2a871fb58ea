#include "convert/flatten.hpp"

#include <map>
#include <string>
#include <tracelet/event/stored_event.hpp>
#include <vector>

#include "common/console.hpp"
#include "common/plain_text.hpp"
#include "convert/argument_columns.hpp"
#include "convert/flat_spans.hpp"
#include "input/input.hpp"

namespace tracelet::cli {

namespace {

/// DuckDB settles a column's type on the first rows. So the rare spans that would overturn it go
/// first.
using early_spans = std::map<std::uint64_t, stored_event>;

class column_finder final : public forwarding_sink {
 public:
  using forwarding_sink::forwarding_sink;

  void write(event const& e) override {
    forwarding_sink::write(e);
    if (!flat_spans::is_span(e)) return;
    if (columns.add(e.args) && count_ > 1000) early.try_emplace(count_, e);
    ++count_;
  }

  argument_columns columns;
  early_spans early;

 private:
  std::uint64_t count_ = 0;
};

/// Always in quotes, since a reader that sees none in the first rows may expect none later.
std::string quoted(std::string_view text) {
  std::string const safe = csv_text(text);
  return safe.starts_with('"') ? safe : join({"\"", safe, "\""});
}

class row_writer final : public event_sink {
 public:
  row_writer(flat_spans const& spans, column_finder& found, byte_sink& out)
      : spans_(&spans), found_(&found), out_(&out), cells_(found.columns.size()) {}

  void start(trace_info const& /*info*/) override {
    lines_ =
        "span_id,parent_id,depth,name,category,pid,tid,thread,step,ts_us,dur_us,self_us,async,"
        "device";
    for (std::uint32_t at = 0; at < cells_.size(); ++at)
      lines_ += join({",", csv_text(join({"arg.", found_->columns.key(at)}))});
    lines_ += found_->columns.has_more() ? ",other_args\n" : "\n";
    for (auto const& [id, span] : found_->early) write_row(span.view(), id);
  }

  void write(event const& e) override {
    if (!flat_spans::is_span(e)) return;
    if (!found_->early.contains(count_)) write_row(e, count_);
    ++count_;
  }

  void finish(trace_info const& /*info*/) override { out_->write(lines_); }

  bool has_rows() const noexcept { return has_rows_; }

 private:
  void write_row(event const& e, std::uint64_t id) {
    std::optional<flat_span> const span = spans_->describe(e, place_of(e), id);
    if (!span) return;
    has_rows_ = true;
    auto const text = [](auto number) { return number ? std::to_string(*number) : ""; };
    auto const flag = [&](span_place place) { return span->place == place ? ",true" : ",false"; };
    lines_ += join({decimal(id),
                    ",",
                    text(span->parent_id),
                    ",",
                    decimal(span->depth),
                    ",",
                    quoted(e.name),
                    ",",
                    csv_text(e.category),
                    ",",
                    decimal(e.pid),
                    ",",
                    decimal(e.tid),
                    ",",
                    csv_text(spans_->threads().bare_thread(e.pid, e.tid)),
                    ",",
                    text(span->step),
                    ",",
                    microseconds_text(e.time_ns),
                    ",",
                    microseconds_text(e.duration_ns),
                    ",",
                    microseconds_text(span->self_ns),
                    flag(span_place::async),
                    flag(span_place::device)});
    write_arguments(e.args);
    if (lines_.size() < 64 * 1024) return;
    out_->write(lines_);
    lines_.clear();
  }

  void write_arguments(field_list args) {
    std::vector<field> others;
    for (std::size_t at = 0; at < args.size(); at = skip_value(args, at)) {
      if (is_flow(args[at])) continue;
      if (std::size_t const column = found_->columns.find(args[at].key); column < cells_.size()) {
        cells_[column] = cell_text(args, args[at], found_->columns.type_at(column));
      } else {
        field_list const value = whole_value(args, args[at]);
        others.insert(others.end(), value.begin(), value.end());
      }
    }
    for (std::string& cell : cells_) {
      lines_.append(1, ',').append(cell);
      cell.clear();
    }
    if (found_->columns.has_more())
      lines_ += others.empty() ? "," : "," + csv_text(join({"{", json_members(others), "}"}));
    lines_ += '\n';
  }

  static std::string cell_text(field_list args, field const& value, argument_columns::type column) {
    using type = argument_columns::type;
    type const own = argument_columns::type_of(value);
    if (own == type::none) return {};
    std::string text = value_text(args, value);
    if (own == type::text) return csv_text(text);
    bool const looks_whole = text.find_first_not_of("-0123456789") == std::string::npos;
    return column == type::real && looks_whole ? text + ".0" : text;
  }

  flat_spans const* spans_;
  column_finder* found_;
  byte_sink* out_;
  std::vector<std::string> cells_;
  std::string lines_;
  std::uint64_t count_ = 0;
  bool has_rows_ = false;
};

}  // namespace

void write_flat_csv(run_files const& run, summary_options const& selection, byte_sink& out) {
  rereadable_input input(run);
  flat_spans spans(selection);
  column_finder found(spans);
  input.read(found);
  row_writer rows(spans, found, out);
  input.read(rows);
  print_notes(run.name(), spans.notes(rows.has_rows()));
}

}  // namespace tracelet::cli
