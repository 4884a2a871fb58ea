#pragma once

#include "record/task_spans.hpp"

namespace tracelet::python {

/// What `tracelet.begin` returns.
class async_span {
 public:
  async_span() = default;
  async_span(async_span const&) = delete;
  async_span& operator=(async_span const&) = delete;
  ~async_span() { end(); }

  /// `category` may be null.
  void begin(nb::handle category, nb::handle name, nb::handle keywords) {
    task_spans::begin_within([&](whole_span* outer) {
      span_.begin_in(category.is_valid() ? category : nb::str(default_category.data()), name,
                     {keywords, outer}, true);
    });
  }

  void end() noexcept { span_.end(); }
  std::uint64_t context() noexcept { return span_.context(); }

  void annotate(nb::kwargs const& keywords) const {
    if (span_.is_recording()) span_.annotate([&](arguments& all) { all.add_all(keywords); });
  }

 private:
  open_span span_;
};

}  // namespace tracelet::python
