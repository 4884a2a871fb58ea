#include "analysis/model/trace_model.hpp"

namespace tracelet::analysis {

trace_model::trace_model(model_needs const& needs)
    : needs_(needs),
      columns_(needs.usage, needs.links, needs.ids),
      longest_(needs.longest_calls, needs.is_explained),
      outline_(needs.steps || needs.ids || needs.options.skip_steps != 0 ||
               groups_by(needs.options, group_by::step)) {
  for (known_argument const& known : known_arguments()) {
    if (known.use == argument_use::presence) labels_.keep(known.key, false);
    if (known.use == argument_use::text && needs.operators) labels_.keep(known.key, true);
  }
  for (group_key const& key : keys_of(needs.options)) {
    if (key.by == group_by::argument) labels_.keep(key.argument, true);
  }
  for (auto const& [key, value] : needs.options.where) labels_.keep_value(key, value);
}

trace_model::trace_model(trace_input& input, model_needs const& needs) : trace_model(needs) {
  input.read(*this, needed_input());
}

read_options trace_model::needed_input() const {
  if (needs_.longest_calls != 0) return {};
  std::vector<std::string> keys =
      trace_outline::needed_input().needed_args.value_or(labels_.keys());
  keys.insert(keys.end(), labels_.keys().begin(), labels_.keys().end());
  keys.insert(keys.end(), columns_.keys().begin(), columns_.keys().end());
  keys.insert(keys.end(), {std::string(context_key.view()), std::string(part_of_key.view())});
  if (needs_.flows) keys.emplace_back(flow_delay_key);
  if (needs_.samples)
    keys.insert(keys.end(),
                {std::string(stack_key), std::string(period_key), std::string(lost_key)});
  return {.needed_args = std::move(keys)};
}

void trace_model::write(event const& e) {
  if (is_span(e)) return add_span(e);
  outline_.write(e);
  if (e.kind == event_kind::begin && needs_.spans) return lanes_.announce(e);
  threads_.read(e);
  columns_.add_flows(e);
  if (needs_.flows) flows_.add(e);
  if (needs_.counters && in_categories(e.category, needs_.options.categories)) counters_.add(e);
  if (needs_.samples) samples_.add(e);
}

// A leaf's place is the next, with no begin to hold it.
void trace_model::write_leaves(leaves row) {
  for (event const& span : row.spans) add_span(span);
}

void trace_model::add_span(event const& e) {
  outline_.write(e);
  if (!needs_.spans) return;
  if (++span_count_ > limits::span_count) throw trace_error("too many spans");
  whole_microseconds_ = whole_microseconds_ && e.time_ns % 1000 == 0 && e.duration_ns % 1000 == 0;
  // Async parts nest, and so matter to every query.
  bool const has_ids = (needs_.parts || e.kind == event_kind::async_span) && span_parts::has_ids(e);
  bool const has_flows = needs_.flows && span_flows::has_flows(e);
  std::uint32_t const label = label_of(e), row = columns_.add(e, label, has_ids || has_flows);
  if (has_ids) parts_.add(e, row, lanes_);
  if (needs_.flows) flows_.add(e, row);
  lanes_.add(e, row != span_columns::no_row ? is_row + row : label);
  if (e.args.empty()) return;
  columns_.add_flows(e);
  longest_.add(e, label);
  if (needs_.samples) samples_.add(e);
  if (++surveyed_ > 1000) return;
  for_each_value(e.args, [&](field_list value) {
    if (!is_flow(value[0]) && argument_keys_.size() < 1000) argument_keys_.number(value[0].key);
  });
}

std::uint32_t trace_model::label_of(event const& e) {
  if (e.name_id == 0 || !e.args.empty() || e.kind != event_kind::span) return labels_.number(e);
  if (e.name_id >= labels_by_id_.size()) labels_by_id_.resize(e.name_id + 1);
  known_label& known = labels_by_id_[e.name_id];
  if (known.label == UINT32_MAX || known.thread != thread_key(e))
    known = {thread_key(e), labels_.number(e)};
  return known.label;
}

void trace_model::finish(trace_info const& info) {
  info_ = stored_info(info);
  outline_.finish(info);
  parts_.link(columns_.size(), lanes_);
  lanes_.finish();
  labels_.finish(threads_, needs_.one_place);
  place_links();
  counters_.finish();
  samples_.finish();
}

void trace_model::place_links() {
  if (!needs_.parts) parts_ = {};
  if (parts_.empty() && !needs_.flows) return;
  std::vector<std::uint32_t> positions(columns_.size());
  std::vector<std::int64_t> starts(parts_.empty() ? 0 : columns_.size());
  lanes_.for_each([&](lane_span const& span) {
    if (span.tag < is_row) return;
    positions[span.tag - is_row] = span.position;
    if (!starts.empty()) starts[span.tag - is_row] = span.start_ns;
  });
  parts_.finish(positions, starts);
  flows_.finish(lanes_, positions,
                [this](lane_span const& span) { return labels_[resolve(span).label].thread; });
}

double trace_model::grain_ns() const noexcept {
  double const stated = clock_grain_ns(info_.clock_cost_ns, info_.clock_resolution_ns);
  return stated == 0 && whole_microseconds_ && span_count_ != 0 ? 1000 : stated;
}

}  // namespace tracelet::analysis
