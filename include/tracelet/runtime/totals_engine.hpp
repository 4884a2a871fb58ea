#pragma once

#include <tracelet/format/summary_writer.hpp>
#include <tracelet/runtime/engine.hpp>
#include <tracelet/runtime/keep/drain.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// For `storage::totals`: a thread that fills a chunk folds it into the statistics.
class totals_engine : public engine {
 public:
  explicit totals_engine(setup const& how) noexcept : engine(how) {}

  TRACELET_DETAIL_COLD void read_totals(receiver<span_totals>& each, bool reset) override {
    inside_tracer const inside(setup_);
    if (inside.is_reentered()) return;
    platform::lock const held(writing_);
    if (!started_) return;
    fold();
    buffer<span_totals> rows(table_->memory);
    table_->writer.totals.rows(rows);
    for (span_totals const& row : rows) each.receive(row);
    if (reset) table_->writer.totals.reset();
  }

  /// The parent's table may be in the middle of a change, so it is left as it is.
  TRACELET_DETAIL_COLD void after_fork_in_child() noexcept override {
    if (table_ != nullptr) table_->older = std::exchange(abandoned_, table_);
    table_ = nullptr;
    engine::after_fork_in_child();
  }

 protected:
  ~totals_engine() = default;

 private:
  /// Passes events on, and leaves it to the engine when the table is printed.
  struct table final : event_sink {
    void write(event const& e) override { writer.totals.write(e); }

    scratch memory;
    drain events{memory};
    summary_writer writer{memory};
    std::uint64_t stranded = 0;
    table* older = nullptr;
  };

  /// If another thread is folding, this chunk waits for the next turn.
  void on_refill(std::size_t /*chunks_in_use*/) noexcept override {
    if (!writing_.try_lock()) return;
    attempt([&] { fold(); });
    writing_.unlock();
  }

  void on_full() noexcept override {
    platform::lock const held(writing_);
    attempt([&] { fold(); });
  }

  void take_more(bool at_end) {
    bool const is_new = table_ == nullptr;
    if (is_new) table_ = new table;
    std::uint64_t const stranded = platform::load_relaxed(stranded_);
    take(table_->events.taken, std::exchange(table_->stranded, stranded) != stranded || at_end);
    if (is_new) table_->events.start(*table_);
  }

  void fold() {
    take_more(false);
    table_->events.pass_on(store_);
  }

  TRACELET_DETAIL_COLD status write_trace(write_request const& request,
                                          path_list& /*finished*/) override {
    if (request.sink != nullptr) return status(ENOTSUP);
    take_more(request.why == write_reason::final);
    if (request.why == write_reason::final) {
      table_->events.finish(store_);
    } else {
      table_->events.pass_on(store_);
    }
    bool prints = request.why == write_reason::dump;
    for (output_spec const& spec : setup_.outputs) prints = prints || !spec.on_demand;
    if (prints && request.why != write_reason::discard) {
      warn_of_drops(table_->events.taken.totals.dropped);
      table_->writer.finish(table_->events.taken.describe());
    }
    if (request.why == write_reason::window || request.why == write_reason::discard) {
      table_->writer.totals.reset();
    }
    return status(table_->memory.exhausted() ? ENOMEM : 0);
  }

  table* table_ = nullptr;
  table* abandoned_ = nullptr;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
