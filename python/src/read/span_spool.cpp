#include "read/span_spool.hpp"

#include "common/console.hpp"
#include "common/ranks.hpp"
#include "input/input.hpp"

namespace tracelet::python {

using namespace cli;

class span_spool::writer final : public forwarding_sink {
 public:
  writer(span_spool& spool, flat_spans& next) : forwarding_sink(next), spool_(&spool) {}

  void write(event const& e) override {
    forwarding_sink::write(e);
    if (!flat_spans::is_span(e)) return;
    write_arguments(e.args);
    block_.spans.push_back({e.time_ns, e.duration_ns, e.pid, e.tid, spool_->texts.number(e.name),
                            spool_->texts.number(e.category), 0,
                            static_cast<std::uint32_t>(block_.arguments.size()), place_of(e),
                            std::nullopt});
    // A column's cells take room in every row of a batch.
    if (block_.spans.size() * (spool_->columns.size() + 16) > 1'000'000 ||
        block_.arguments.size() > 4 * limits::mebibyte)
      end_block();
  }

  void finish(trace_info const& info) override {
    forwarding_sink::finish(info);
    end_block();
    stated.rank = info.rank;
  }

  trace_info stated;

 private:
  void end_block() {
    spool_->store(block_);
    block_.spans.clear();
    block_.arguments.clear();
  }

  void write_arguments(field_list args) {
    others_.clear();
    for (std::size_t at = 0, next = 0; at < args.size(); at = next) {
      next = skip_value(args, at);
      field const& value = args[at];
      if (is_flow(value)) continue;
      std::size_t const column = spool_->columns.column_for(value.key);
      field_list const whole = args.subspan(at, next - at);
      if (column == argument_columns::most) {
        others_.insert(others_.end(), whole.begin(), whole.end());
        continue;
      }
      spool_->columns.add_value(column, value);
      is_group(value) ? put(column, text_field({}, value_text(whole, value))) : put(column, value);
    }
    if (!others_.empty())
      put(argument_columns::most, text_field({}, join({"{", json_members(others_), "}"})));
  }

  void put(std::size_t column, field const& value) {
    spooled_argument const head{value.bits, static_cast<std::uint32_t>(value.text.size()),
                                static_cast<std::uint16_t>(column), value.kind};
    block_.arguments.append(reinterpret_cast<char const*>(&head), sizeof head).append(value.text);
  }

  span_spool* spool_;
  spooled_block block_;
  std::vector<field> others_;
};

void span_spool::add(run_files const& run, summary_options const& selection,
                     std::optional<std::vector<std::string>> const& keys) {
  read_options options{.needed_args = keys};
  if (keys) {
    options.needed_args->insert(options.needed_args->end(), std::begin(device_keys),
                                std::end(device_keys));
    options.needed_args->emplace_back(step_index::key);
  }
  std::size_t const first_block = places_.size();
  flat_spans trace(selection);
  writer sink(*this, trace);
  read_input(run, sink, options);
  sources.push_back({run.paths().front(), rank_of_trace(sink.stated, run.paths().front())});
  print_notes(run.name(), trace.notes(complete(first_block, trace)));
}

void span_spool::store(spooled_block const& block) {
  places_.push_back({size_, block.spans.size(), block.arguments.size(), sources.size()});
  for (auto const bytes :
       {std::as_bytes(std::span(block.spans)), std::as_bytes(std::span(block.arguments))}) {
    file_.write(size_, bytes);
    size_ += bytes.size();
  }
}

/// Returns whether any span is selected.
bool span_spool::complete(std::size_t first_block, flat_spans const& trace) {
  bool has_rows = false;
  std::uint64_t id = 0;
  std::vector<spooled_span> spans;
  for (place const& block : std::span(places_).subspan(first_block)) {
    spans.resize(block.span_count);
    file_.read(block.position, std::as_writable_bytes(std::span(spans)));
    spooled_span const* before = nullptr;
    for (spooled_span& s : spans) {
      event const e{.pid = s.pid,
                    .tid = s.tid,
                    .name = texts[s.name],
                    .category = texts[s.category],
                    .time_ns = s.start_ns,
                    .duration_ns = s.duration_ns};
      s.row = trace.describe(e, s.own_place, id++);
      bool const is_same_thread = before != nullptr && before->pid == s.pid && before->tid == s.tid;
      s.thread =
          is_same_thread ? before->thread : texts.number(trace.threads().bare_thread(s.pid, s.tid));
      has_rows = has_rows || s.row;
      before = &s;
    }
    file_.write(block.position, std::as_bytes(std::span(spans)));
  }
  return has_rows;
}

void span_spool::load(std::size_t block, spooled_block& into) const {
  place const& own = places_[block];
  into.spans.resize(own.span_count);
  into.arguments.resize(own.arguments_size);
  into.trace = own.trace;
  auto const spans = std::as_writable_bytes(std::span(into.spans));
  file_.read(own.position, spans);
  file_.read(own.position + spans.size(), std::as_writable_bytes(std::span(into.arguments)));
}

}  // namespace tracelet::python
