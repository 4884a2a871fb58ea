#pragma once

#include "analysis/export/report/report_json.hpp"
#include "analysis/export/report/timeline/layout.hpp"
#include "analysis/model/grouping.hpp"

namespace tracelet::analysis {

/// How a timeline's data refers to texts, to kinds of spans, and to a span's time in its row. Times
/// count from the trace's first event, as those of `--from` do.
class timeline_places {
 public:
  timeline_places(timeline_layout const& layout, grouping& rows)
      : layout_(&layout), rows_(&rows), model_(&rows.spans().model()) {}

  std::int64_t time(std::int64_t time_ns) const { return time_ns - model_->outline().origin_ns(); }

  std::uint32_t text(std::string_view text) {
    return texts_.number([&] { return counted(text); }, text);
  }

  /// A kind is a name, the name and the place of its row in the table, and whether it is
  /// unfinished.
  std::uint32_t kind(model_span const& span) {
    std::uint32_t const key = rows_->key_of(span);
    auto const [known, is_new] = kinds_by_key_.try_emplace(key);
    if (!is_new) return known->second;
    span_labels::entry const& label = model_->labels()[span.label];
    std::uint32_t const name = text(model_->labels().name(span.label)),
                        row = text(rows_->name(key));
    auto const place = static_cast<int>(label.place), is_unfinished = label.is_unfinished ? 1 : 0;
    auto const make = [&] { return counted(page_value::array({name, row, place, is_unfinished})); };
    return known->second = kinds_.number(make, name, row, place, is_unfinished);
  }

  /// Its row, start, end and kind, or null without a row. It may be cut, or merged with others.
  page_value place(model_span const& span) {
    std::optional<std::uint32_t> const row = layout_->row_of(span);
    if (!row) return {};
    return page_value::array({*row, time(span.start_ns), time(span.end_ns), kind(span)});
  }

  page_value texts() const { return page_value::array(texts_, std::identity()); }
  page_value kinds() const { return page_value::array(kinds_, std::identity()); }
  /// Of those two.
  std::size_t bytes() const noexcept { return bytes_; }

 private:
  page_value counted(page_value value) {
    bytes_ += value.json().size() + 1;
    return value;
  }

  timeline_layout const* layout_;
  grouping* rows_;
  trace_model const* model_;
  keyed_list<page_value> texts_, kinds_;
  std::unordered_map<std::uint32_t, std::uint32_t> kinds_by_key_;
  std::size_t bytes_ = 0;
};

}  // namespace tracelet::analysis
