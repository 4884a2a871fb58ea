#pragma once

#include <fmt/core.h>

#include <map>
#include "analysis/base/numbers.hpp"

#include "analysis/import/sample_format.hpp"

namespace tracelet::analysis {

/// Makes events of the lines of `perf script`. A record starts "PID/TID SECONDS:", and a sample's
/// frames follow it, each behind a tab.
class perf_script {
 public:
  static constexpr char const* fields = "pid,tid,time,ip,sym,dso";

  /// `offset_ns` is added to perf's times.
  perf_script(event_sink& out, std::int64_t offset_ns, std::int64_t period_ns) noexcept
      : out_(&out), offset_ns_(offset_ns), period_ns_(period_ns) {}

  void read_line(std::string_view line) {
    if (line.starts_with('\t')) return add_frame(trim(line));
    end_sample();
    auto const pid = parse_number<std::uint32_t>(take_until(line, '/')),
               tid = parse_number<std::uint32_t>(take_until(line, ' '));
    auto const time_ns = parse_scaled(take_until(line, ':'), 9);
    if (contains(line, "PERF_RECORD_LOST"))
      lost_ +=
          parse_number<std::uint64_t>(trim(line.substr(trim(line).rfind(' ') + 1))).value_or(1);
    if (!pid || !tid || !time_ns) return;
    current_ = {.pid = *pid, .tid = *tid, .time_ns = *time_ns + offset_ns_};
    if (contains(line, "PERF_RECORD_SWITCH")) read_switch(line);
  }

  void finish() { end_sample(); }

  std::uint64_t samples() const noexcept { return samples_; }
  /// By perf, whose buffers were full.
  std::uint64_t lost() const noexcept { return lost_; }

 private:
  struct absence {
    std::int64_t from_ns;
    bool is_preempted;
  };

  /// Such as "50c26 ggml_vec_dot_f32 (/usr/lib/libggml.so)". Both the name and the path may hold
  /// spaces and brackets.
  void add_frame(std::string_view line) {
    take_until(line, ' ');
    std::size_t const end = std::min({line.find(" (/"), line.find(" (["), line.rfind(" (")});
    std::string_view const function = line.substr(0, end);
    if (function != "[unknown]" || end == std::string_view::npos)
      return void(frames_.emplace_back(function));
    std::string_view const module = without_suffix(line.substr(end + 2), ")");
    std::string const name = module.starts_with('[')
                                 ? std::string(module)
                                 : fmt::format("[{}]", module.substr(folder_of(module).size()));
    if (frames_.empty() || frames_.back() != name) frames_.push_back(name);
  }

  void end_sample() {
    if (frames_.empty()) return;
    std::vector<field> args = {integer_field(period_key, period_ns_),
                               {field_kind::array, stack_key}};
    std::for_each(frames_.rbegin(), frames_.rend(),
                  [&](std::string const& frame) { args.push_back(text_field({}, frame)); });
    args.push_back({field_kind::close});
    event e = current_;
    e.name = frames_.front();
    e.category = sample_category;
    e.args = args;
    out_->write(e);
    frames_.clear();
    ++samples_;
  }

  void read_switch(std::string_view line) {
    if (contains(line, " OUT"))
      return void(absent_[thread_key(current_)] = {current_.time_ns, contains(line, "preempt")});
    auto const left = absent_.extract(thread_key(current_));
    if (!left || left.mapped().from_ns > current_.time_ns) return;
    out_->write({.kind = event_kind::async_span,
                 .pid = current_.pid,
                 .tid = current_.tid,
                 .name = left.mapped().is_preempted ? preempted_name : blocked_name,
                 .category = off_cpu_category,
                 .time_ns = left.mapped().from_ns,
                 .duration_ns = current_.time_ns - left.mapped().from_ns,
                 .id = current_.tid});
  }

  event_sink* out_;
  std::int64_t offset_ns_, period_ns_;
  event current_;
  std::vector<std::string> frames_;  // innermost first
  std::map<std::uint64_t, absence> absent_;
  std::uint64_t samples_ = 0, lost_ = 0;
};

}  // namespace tracelet::analysis
