#pragma once

#include <tracelet/format/tensor/writer.hpp>
#include "analysis/base/forwarding_sink.hpp"

#include "analysis/export/output_file.hpp"

namespace tracelet::analysis {

/// Takes the tensors' data out of a trace, into the side file of `trace_path` if there is one.
class tensor_splitter final : public forwarding_sink {
 public:
  tensor_splitter(event_sink& next, std::optional<std::string> trace_path)
      : forwarding_sink(next), trace_path_(std::move(trace_path)) {}

  void start(trace_info const& info) override {
    base_time_ns_ = info.base_time_ns;
    forwarding_sink::start(info);
  }
  void flush(trace_info const& info) override {
    base_time_ns_ = info.base_time_ns;
    forwarding_sink::flush(info);
  }
  void write(event const& e) override {
    if (e.kind != event_kind::tensor_data) return forwarding_sink::write(e);
    if (!trace_path_) {
      left_out_ = true;
      return;
    }
    if (!side_) {
      side_.emplace(tensor_file_path(*trace_path_), platform::permissions_of(trace_path_->c_str()));
      start_tensor_file(*side_, base_time_ns_);
    }
    write_tensor_frame(*side_, e);
  }

  status commit() {
    if (!side_) return {};
    return side_->commit();
  }
  /// Whether there was data, but no place for it.
  bool left_out() const noexcept { return left_out_; }

 private:
  std::optional<std::string> trace_path_;
  std::optional<output_file> side_;
  std::int64_t base_time_ns_ = 0;
  bool left_out_ = false;
};

}  // namespace tracelet::analysis
