#pragma once

#include <tracelet/io/say.hpp>
#include <tracelet/stats/live_totals.hpp>
#include <tracelet/stats/totals_table.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

class summary_writer final : public event_sink {
 public:
  explicit summary_writer(scratch& memory) noexcept : totals(memory), memory_(&memory) {}

  void write(event const& e) override { totals.write(e); }

  TRACELET_DETAIL_COLD void finish(trace_info const& info) override {
    buffer<span_totals> rows(*memory_);
    totals.rows(rows);
    error_stream out;
    write_totals_table(out, rows.view(), info);
  }

  live_totals totals;

 private:
  scratch* memory_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
