#pragma once

#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "analysis/base/in_parallel.hpp"
#include "analysis/import/json/json_piece.hpp"

namespace tracelet::analysis {

/// Parses the events that lie ahead on other cores. It cuts the text where an event seems to start.
/// A wrong guess costs only time: a piece is used only once the reading has arrived at its start.
class read_ahead {
 public:
  read_ahead(json_text& text, needed_keys const& needed) : text_(&text), needed_(&needed) {}
  read_ahead(read_ahead const&) = delete;
  read_ahead& operator=(read_ahead const&) = delete;

  ~read_ahead() {
    {
      std::scoped_lock const held(mutex_);
      is_over_ = true;
    }
    changed_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  /// The sound events from `offset` on, where one starts. It lasts until the next call. Null for
  /// the rest of a piece that had a fault, which keeps the time linear.
  json_piece const* events_at(std::uint64_t offset) {
    while (!tasks_.empty() && tasks_.front().piece.end <= offset) {
      wait_for(tasks_.front());
      spare_.splice(spare_.end(), tasks_, tasks_.begin());
    }
    for (ahead_ = std::max(ahead_, offset); tasks_.size() < 2 * cores_ && add_task();) {
    }

    task& first = tasks_.front();
    if (std::exchange(first.is_used, true)) return nullptr;
    wait_for(first);
    if (first.piece.start != offset) {
      first.piece.assign(text_->view(offset, first.piece.end - offset), offset);
      first.piece.parse_many_events();
    }
    return &first.piece;
  }

 private:
  static constexpr std::size_t piece_size = 128 * 1024;

  struct task {
    explicit task(needed_keys const& needed) noexcept : piece(needed) {}

    json_piece piece;
    std::exception_ptr error;
    bool is_done = false, is_used = false;
  };

  /// That of the last object which follows another, and starts as an event does.
  static std::size_t last_event_start(std::string_view text) {
    for (std::size_t at = text.size(); at > 1 && (at = text.rfind('{', at - 1)) != text.npos;) {
      std::string_view const before = trim(text.substr(0, at)), key = trim(text.substr(at + 1, 99));
      if (trim(without_suffix(before, ",")).ends_with('}') &&
          find_prefix(key, {"\"ph\"", "\"name\"", "\"cat\"", "\"args\"", "\"pid\"", "\"tid\"",
                            "\"ts\"", "\"dur\""}) < 8)
        return at;
    }
    return text.size();
  }

  bool add_task() {
    std::string_view text = text_->view(ahead_, piece_size);
    if (text.empty()) return false;
    if (text.size() == piece_size) text = text.substr(0, last_event_start(text));
    if (spare_.empty()) spare_.emplace_back(*needed_);
    tasks_.splice(tasks_.end(), spare_, spare_.begin());
    task& added = tasks_.back();
    added.piece.assign(text, ahead_);
    added.is_done = added.is_used = false;
    ahead_ += text.size();

    std::scoped_lock const held(mutex_);
    waiting_.push_back(&added);
    changed_.notify_one();
    if (waiting_.size() > 1 && workers_.size() + 1 < cores_) start_worker();
    return true;
  }

  void start_worker() {
    try {
      workers_.emplace_back([this] { work_until([this] { return is_over_; }); });
    } catch (std::system_error const&) {
      cores_ = 1;  // the reading thread can do it all
    }
  }

  void wait_for(task const& wanted) {
    work_until([&] { return wanted.is_done; });
    if (wanted.error) std::rethrow_exception(wanted.error);
  }

  void work_until(std::predicate auto is_enough) {
    std::unique_lock held(mutex_);
    for (;;) {
      changed_.wait(held, [&] { return is_enough() || !waiting_.empty(); });
      if (is_enough()) return;
      task& next = *waiting_.front();
      waiting_.pop_front();
      held.unlock();
      try {
        next.piece.parse_many_events();
      } catch (std::bad_alloc const&) {
        next.error = std::current_exception();
      }
      held.lock();
      next.is_done = true;
      changed_.notify_all();
    }
  }

  json_text* text_;
  needed_keys const* needed_;
  // With more, the reading thread could not keep up.
  std::size_t cores_ = std::min<std::size_t>(own_cores, 4);
  std::list<task> tasks_, spare_;
  std::uint64_t ahead_ = 0;  // the end of the last task
  std::vector<std::thread> workers_;

  std::mutex mutex_;  // for the rest, and each task's `is_done`
  std::condition_variable changed_;
  std::deque<task*> waiting_;
  bool is_over_ = false;
};

}  // namespace tracelet::analysis
