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
  static constexpr char const* fields = "pid,tid,time,event,ip,sym,dso";
  /// Its samples give the stack with which a thread leaves its core.
  static constexpr std::string_view switch_event = "context-switches";

  /// `offset_ns` is added to perf's times.
  perf_script(event_sink& out, std::int64_t offset_ns, std::int64_t period_ns) noexcept
      : out_(&out), offset_ns_(offset_ns), period_ns_(period_ns) {}

  void read_line(std::string_view line) {
    if (line.starts_with('\t')) return add_frame(trim(line));
    end_sample();
    // Any thread may have run meanwhile.
    if (contains(line, "PERF_RECORD_LOST")) return absent_.clear();
    auto const pid = parse_number<std::uint32_t>(take_until(line, '/')),
               tid = parse_number<std::uint32_t>(take_until(line, ' '));
    auto const time_ns = parse_scaled(take_until(line, ':'), 9);
    if (!pid || !tid || !time_ns) return;
    current_ = {.pid = *pid, .tid = *tid, .time_ns = *time_ns + offset_ns_};
    threads_.try_emplace(thread_key(current_), lifetime{current_.time_ns, 0})
        .first->second.last_ns = current_.time_ns;
    is_leaving_ = contains(line, switch_event);
    if (contains(line, "PERF_RECORD_SWITCH")) return read_switch(line);
    // It runs, so perf has lost its return, and the length of that absence is not known.
    absent_.erase(thread_key(current_));
  }

  /// `lost` is the number of records that perf had no room for.
  void finish(std::uint64_t lost) {
    end_sample();
    if (lost == 0) return;
    field const count = integer_field(lost_key, static_cast<std::int64_t>(lost));
    event e = current_;
    e.name = lost_samples_name;
    e.category = sample_category;
    e.args = {&count, 1};
    out_->write(e);
  }

  /// Gives each thread one span, named after its program, to hold its samples.
  void write_threads(std::invocable<std::uint32_t> auto program_of) const {
    std::optional<std::uint32_t> named;
    for (auto const& [thread, seen] : threads_) {
      std::uint32_t const pid = pid_of(thread);
      if (std::exchange(named, pid) != pid)
        out_->write({.kind = event_kind::process_name, .pid = pid, .name = program_of(pid)});
      out_->write({.kind = event_kind::span,
                   .pid = pid,
                   .tid = tid_of(thread),
                   .name = program_of(pid),
                   .category = sampled_thread_category,
                   .time_ns = seen.first_ns,
                   // A sample at a span's very end would be outside it.
                   .duration_ns = std::max<std::int64_t>(seen.last_ns - seen.first_ns, 0) + 1});
    }
  }

  std::uint64_t samples() const noexcept { return samples_; }
  std::uint64_t cut_stacks() const noexcept { return cut_stacks_; }

 private:
  using frame_list = std::vector<std::string>;  // innermost first

  struct lifetime {
    std::int64_t first_ns, last_ns;
  };

  struct absence {
    std::int64_t from_ns;
    bool is_preempted;
    frame_list stack;
  };

  static bool is_in_kernel(std::string_view frame) {
    std::string_view const address = take_until(frame, ' ');
    return contains(frame, "([kernel.") || (address.size() == 16 && address.starts_with("ffff"));
  }

  /// Such as "50c26 ggml_vec_dot_f32 (/usr/lib/libggml.so)". Both the name and the path may hold
  /// spaces and brackets.
  void add_frame(std::string_view line) {
    // The program's own frames tell its waits apart. The kernel's all end in the scheduler.
    if (is_leaving_ && is_in_kernel(line)) return;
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

  /// perf does not say why it stopped unwinding, so only a thread's first function shows that a
  /// stack is whole.
  bool is_whole() const {
    constexpr std::string_view starts[] = {
        "_start",  "_dl_start_user", "__libc_start_main", "start_thread",    "clone",
        "__clone", "clone3",         "__clone3",          "__start_context", "runtime.goexit"};
    auto const is_start = [&](std::string_view frame) {
      return std::count(std::begin(starts), std::end(starts), frame.substr(0, frame.find('@'))) !=
             0;
    };
    // These have no names in a C library that is stripped.
    std::string const& outermost = frames_.back();
    return outermost.starts_with("[libc.") || outermost.starts_with("[ld-") ||
           std::any_of(frames_.rbegin(), frames_.rend(), is_start);
  }

  static void add_stack(frame_list const& frames, std::vector<field>& args) {
    args.push_back({field_kind::array, stack_key});
    std::for_each(frames.rbegin(), frames.rend(),
                  [&](std::string const& frame) { args.push_back(text_field({}, frame)); });
    args.push_back({field_kind::close});
  }

  void end_sample() {
    if (frames_.empty()) return;
    bool const is_cut = !is_whole();
    // perf ends a stack with such a frame when it runs out of bytes.
    if (frames_.size() > 1 && frames_.back() == "[unknown]") frames_.pop_back();
    if (is_cut) frames_.emplace_back(cut_stack_name);
    if (is_leaving_) return void(leaving_[thread_key(current_)] = std::exchange(frames_, {}));
    if (is_cut) ++cut_stacks_;
    std::vector<field> args = {integer_field(period_key, period_ns_)};
    add_stack(frames_, args);
    event e = current_;
    e.name = frames_.front();
    e.category = sample_category;
    e.args = args;
    out_->write(e);
    frames_.clear();
    ++samples_;
  }

  void read_switch(std::string_view line) {
    std::uint64_t const thread = thread_key(current_);
    frame_list stack = std::exchange(leaving_[thread], {});
    if (contains(line, " OUT")) {
      absent_[thread] = {current_.time_ns, contains(line, "preempt"), std::move(stack)};
      return;
    }
    auto const left = absent_.extract(thread);
    if (!left || left.mapped().from_ns > current_.time_ns) return;
    std::vector<field> args;
    if (!left.mapped().is_preempted && !left.mapped().stack.empty())
      add_stack(left.mapped().stack, args);
    out_->write({.kind = event_kind::async_span,
                 .pid = current_.pid,
                 .tid = current_.tid,
                 .name = left.mapped().is_preempted ? preempted_name : blocked_name,
                 .category = off_cpu_category,
                 .time_ns = left.mapped().from_ns,
                 .duration_ns = current_.time_ns - left.mapped().from_ns,
                 .id = current_.tid,
                 .args = args});
  }

  event_sink* out_;
  std::int64_t offset_ns_, period_ns_;
  event current_;
  frame_list frames_;
  bool is_leaving_ = false;  // the frames are those of a switch
  std::map<std::uint64_t, frame_list> leaving_;
  std::map<std::uint64_t, absence> absent_;
  std::map<std::uint64_t, lifetime> threads_;
  std::uint64_t samples_ = 0, cut_stacks_ = 0;
};

}  // namespace tracelet::analysis
