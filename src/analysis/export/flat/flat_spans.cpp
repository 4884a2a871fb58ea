#include "analysis/export/flat/flat_spans.hpp"

#include "analysis/base/forwarding_sink.hpp"
#include "analysis/base/ranks.hpp"
#include "analysis/model/selection.hpp"

namespace tracelet::analysis {

/// Stores each span's times and arguments, on their way to the model.
class flat_spans::writer final : public forwarding_sink {
 public:
  writer(flat_spans& owner, trace_model& model) : forwarding_sink(model), owner_(&owner) {}

  void write(event const& e) override {
    forwarding_sink::write(e);
    if (!is_span(e)) return;
    write_arguments(span_parts::has_ids(e) ? with_ids_joined(e.args) : e.args);
    spans_.push_back({e.time_ns, e.duration_ns, static_cast<std::uint32_t>(arguments_.size())});
    // A column's cells take room in every row of a batch.
    if (spans_.size() * (owner_->columns.size() + 16) > 1'000'000 ||
        arguments_.size() > 4 * limits::mebibyte)
      end_block();
  }

  void finish(trace_info const& info) override {
    forwarding_sink::finish(info);
    end_block();
  }

 private:
  void end_block() {
    if (spans_.empty()) return;
    owner_->places_.push_back({owner_->file_.append(std::span(spans_)), first_id_, spans_.size(),
                               arguments_.size(), owner_->sources.size()});
    owner_->file_.append(std::span(arguments_));
    first_id_ += spans_.size();
    spans_.clear();
    arguments_.clear();
  }

  /// A cell has room for one value, so the ids of each key become one, or one list.
  field_list with_ids_joined(field_list args) {
    joined_.clear();
    for_each_value(args, [&](field_list value) {
      if (!is_part_key(value[0].key)) append(joined_, value);
    });
    for (std::string_view const key : {context_key.view(), part_of_key.view()}) {
      std::size_t const first = joined_.size();
      for_each_id(args, key, [&](std::uint64_t id) {
        joined_.push_back({field_kind::unsigned_integer, key, id});
      });
      if (joined_.size() < first + 2) continue;
      for (field& id : std::span(joined_).subspan(first)) id.key = {};
      joined_.insert(joined_.begin() + static_cast<std::ptrdiff_t>(first),
                     {field_kind::array, key});
      joined_.push_back({field_kind::close});
    }
    return joined_;
  }

  void write_arguments(field_list args) {
    others_.clear();
    for_each_value(args, [&](field_list value) {
      if (is_flow(value[0])) return;
      std::size_t const column = owner_->columns.column_for(value[0].key);
      if (column == argument_columns::most) return append(others_, value);
      if (std::uint64_t const id = first_id_ + spans_.size();
          owner_->columns.add_value(column, value[0]) && id > 1000)
        owner_->surprises[owner_->places_.size()].insert(id);
      is_group(value[0]) ? put(column, text_field({}, value_text(value, value[0])))
                         : put(column, value[0]);
    });
    if (!others_.empty()) put(argument_columns::most, text_field({}, json_object(others_)));
  }

  void put(std::size_t column, field const& value) {
    argument_head const head{value.bits, static_cast<std::uint32_t>(value.text.size()),
                             static_cast<std::uint16_t>(column), value.kind};
    arguments_.append(reinterpret_cast<char const*>(&head), sizeof head).append(value.text);
  }

  flat_spans* owner_;
  std::vector<block::record> spans_;
  std::string arguments_;
  std::vector<field> others_, joined_;
  std::uint64_t first_id_ = 0;
};

/// Adds what the model knows to the stored spans. Nesting gives that in another order than theirs,
/// so it nests again for each quarter of them, and holds no more than a quarter's results.
class flat_spans::completer {
 public:
  completer(flat_spans& owner, selection const& spans)
      : owner_(&owner), spans_(&spans), first_label_(owner.labels_.size()) {
    trace_model const& model = spans.model();
    for (std::uint32_t label = 0; label < model.labels().size(); ++label) {
      event const e = model.labels().example(label);
      owner.labels_.push_back({owner.texts_.keep(e.name), owner.texts_.keep(e.category),
                               owner.texts_.keep(model.threads().thread_name(thread_key(e))), e.pid,
                               e.tid, model.labels()[label].place});
    }
  }

  /// Returns whether any span is listed.
  bool complete(std::span<block_place const> places) {
    bool has_rows = false;
    std::vector<block::record> records;
    for (block_place const& place : places) {
      if (place.first_id + place.span_count > first_id_ + results_.size()) nest_from(place);
      records.resize(place.span_count);
      owner_->file_.read(place.position, std::span(records));
      auto id = static_cast<std::uint32_t>(place.first_id);
      for (block::record& record : records) has_rows = fill(record, id++) || has_rows;
      owner_->file_.write(place.position, std::span(records));
    }
    return has_rows;
  }

 private:
  struct result {
    std::int64_t self_ns = 0;
    std::uint32_t parent = 0, depth = unlisted;
  };
  static constexpr std::uint32_t unlisted = UINT32_MAX;

  void nest_from(block_place const& place) {
    struct open_span {
      std::uint32_t id, depth;
    };
    first_id_ = place.first_id;
    results_.assign(spans_->model().columns().size() / 4 + 4 * place.span_count, {});
    auto const enter = [&](selected_span const& span, open_span const* parent) {
      open_span const own{span.row, parent != nullptr ? parent->depth + 1 : 0};
      if (own.id - first_id_ < results_.size() && span.is_listed())
        results_[own.id - first_id_] = {0, parent != nullptr ? parent->id : 0, own.depth};
      return own;
    };
    spans_->nest<open_span>(enter, [&](open_span span, std::int64_t self_ns) {
      if (span.id - first_id_ < results_.size()) results_[span.id - first_id_].self_ns = self_ns;
    });
  }

  bool fill(block::record& record, std::uint32_t id) const {
    trace_model const& model = spans_->model();
    result const& own = results_[id - first_id_];
    std::uint32_t const label = model.columns().label(id);
    auto const step =
        model.outline().steps.step_at(pid_of(model.labels()[label].thread), record.start_ns);
    record = {record.start_ns, record.duration_ns, record.arguments_end,
              own.parent,      own.depth,          static_cast<std::uint32_t>(first_label_ + label),
              own.self_ns,     step.value_or(0),   own.depth != unlisted,
              step.has_value()};
    return record.is_listed;
  }

  flat_spans* owner_;
  selection const* spans_;
  std::size_t first_label_;
  std::vector<result> results_;
  std::uint64_t first_id_ = 0;  // of those
};

void flat_spans::add(run_files const& run, summary_options const& options,
                     std::optional<std::vector<std::string>> const& keys, listener& out) {
  trace_model model({.options = options, .ids = true});
  read_options needed{.needed_args = keys};
  if (auto const own = model.needed_input().needed_args; needed.needed_args && own)
    needed.needed_args->insert(needed.needed_args->end(), own->begin(), own->end());
  std::size_t const first_block = places_.size();
  trace_input input(run, out);
  writer sink(*this, model);
  input.read(sink, needed);
  sources.push_back({run.paths().front(), rank_of_trace(model.info(), run.paths().front())});

  selection const spans(model, options, window_edges::whole);
  bool const has_rows = completer(*this, spans).complete(std::span(places_).subspan(first_block));
  trace_notes notes;
  if (!has_rows) notes.emplace_back("there are no spans, or none is selected");
  for (unmatched_option const& option : spans.unmatched())
    notes.push_back(option.what + option.near);
  input.tell(notes);
}

void flat_spans::load(std::size_t number, block& into) const {
  block_place const& place = places_[number];
  into.owner_ = this;
  into.first_id_ = place.first_id;
  into.trace_ = place.trace;
  into.spans_.resize(place.span_count);
  into.arguments_.resize(place.arguments_size);
  file_.read(place.position, std::span(into.spans_));
  file_.read(place.position + std::span(into.spans_).size_bytes(), std::span(into.arguments_));
}

}  // namespace tracelet::analysis
