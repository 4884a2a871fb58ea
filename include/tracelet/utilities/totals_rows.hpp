#pragma once

#include <tracelet/stats/span_totals.hpp>
#include <tracelet/tracer.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

template <class Row>
struct include_tracelet_hpp_for_totals {
  TRACELET_DETAIL_INLINE static std::vector<Row> none() noexcept { return {}; }

  template <class Trace>
  static std::vector<Row> read(bool reset) {
    std::vector<Row> rows;
    Trace::template request<&services::read_totals>(&add, &rows, reset);
    return rows;
  }

 private:
  static void add(void* rows, Row const& row) {
    static_cast<std::vector<Row>*>(rows)->push_back(row);
  }
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
