#pragma once

#include <tracelet/format/summary_writer.hpp>
#include <tracelet/runtime/export/drain.hpp>
#include <tracelet/runtime/export/exporter.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// For `fate::totalled`: a thread that fills a chunk folds it into the statistics.
class totals_exporter final : public exporter {
 public:
  using exporter::exporter;

  /// If another thread is folding, this chunk waits for the next turn.
  void on_refill(bool should_drain) noexcept override {
    if (!should_drain || !mutex_.try_lock()) return;
    ignore_exceptions([&] { fold(); });
    mutex_.unlock();
  }

  void drain_now() noexcept override {
    platform::lock const held(mutex_);
    ignore_exceptions([&] { fold(); });
  }

  TRACELET_DETAIL_COLD void read_totals(add_totals add, void* rows, bool reset) override {
    inside_tracer const inside(*parts_.plan);
    if (inside.is_reentered()) return;
    platform::lock const held(mutex_);
    if (!has_started() || !fold()) return;
    buffer<span_totals> sorted(table_->events.memory);
    table_->writer.totals.rows(sorted);
    for (span_totals const& row : sorted) add(rows, row);
    if (reset) table_->writer.totals.reset();
  }

  bool leave_parent() noexcept override {
    table_.leave_parent();
    return true;
  }

 private:
  /// Passes events on, and leaves it to the exporter when the table is printed.
  struct table final : event_sink {
    explicit table(trace_buffer& buffer) noexcept : events(buffer) { events.send_to(*this); }
    void write(event const& e) override { writer.totals.write(e); }

    drain events;
    summary_writer writer{events.memory};
  };

  /// While there still is memory.
  void on_first_event() noexcept override {
    ignore_exceptions([&] { fold(); });
  }

  bool take(bool at_end) {
    if (table_.get() == nullptr) table_.make(*parts_.buffer);
    return table_->events.take(at_end);
  }

  bool fold() {
    if (!take(false)) return false;
    table_->events.pass_on();
    return true;
  }

  TRACELET_DETAIL_COLD checked_status write_trace(write_request const& request,
                                                  path_list& /*finished*/) override {
    if (request.sink != nullptr) return status_of(ENOTSUP);
    bool const is_final = request.why == write_reason::final;
    if (!(is_final ? take(true) : fold())) return status_of(ENOMEM);
    std::uint64_t const dropped =
        is_final ? table_->events.finish() : std::uint64_t{table_->events.taken.totals.dropped};
    bool prints = request.why == write_reason::dump;
    for (output_spec const& spec : parts_.plan->outputs) prints = prints || !spec.on_demand;
    if (prints && request.writes()) {
      warn_of_drops(dropped);
      table_->writer.finish(table_->events.taken.describe());
    }
    if (request.forgets_events()) table_->writer.totals.reset();
    return status_of(table_->events.memory.exhausted() ? ENOMEM : 0);
  }

  per_process<table> table_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
