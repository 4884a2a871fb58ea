#pragma once

#include <cstring>
#include <tracelet/event/packed_event.hpp>

#include "analysis/base/fields.hpp"
#include "analysis/base/limits.hpp"
#include "analysis/base/temporary_file.hpp"

namespace tracelet::analysis {

/// Keeps events for later: the last few MiB in memory, and the rest in a temporary file.
class event_spool {
 public:
  /// Appends an event to `words`, as a record for `put`.
  static void pack(event const& e, std::vector<std::uint64_t>& words) {
    record_head const head{e, packed_size(e)};
    std::size_t const start = words.size();
    words.resize(start + head_words + head.word_count);
    std::memcpy(&words[start], &head, sizeof head);
    pack_event(e, &words[start + head_words]);
  }

  /// These return the position to `get` it from.
  std::uint64_t put(event const& e) {
    std::uint64_t const position = make_room();
    pack(e, recent_);
    return position;
  }

  std::uint64_t put(std::span<std::uint64_t const> record) {
    std::uint64_t const position = make_room();
    recent_.insert(recent_.end(), record.begin(), record.end());
    return position;
  }

  /// Valid until the next call of this or of `put`.
  event get(std::uint64_t position) {
    record_head head;
    std::memcpy(static_cast<void*>(&head), words_at(position, head_words), sizeof head);
    std::uint64_t const* const words = words_at(position + head_words, head.word_count);
    cursor_ = position + head_words + head.word_count;
    args_.resize(packed_arg_count(words));
    unpack_event(words, head.members, args_.data());
    return head.members;
  }

  /// The position behind the event that was got last.
  std::uint64_t cursor() const noexcept { return cursor_; }

  /// In the order that they were put.
  void for_each(std::invocable<event const&> auto visit) {
    for (cursor_ = 0; cursor_ < size();) visit(get(cursor_));
  }

  void replay(event_sink& sink) {
    for_each([&](event const& e) { sink.write(e); });
  }

 private:
  struct record_head {
    event members;  // its views mean nothing until it is unpacked
    std::size_t word_count = 0;
  };
  static constexpr std::size_t word_size = sizeof(std::uint64_t);
  static constexpr std::size_t head_words = (sizeof(record_head) + word_size - 1) / word_size;

  // Positions count words.
  std::uint64_t spilled() const noexcept { return file_.size() / word_size; }
  std::uint64_t size() const noexcept { return spilled() + recent_.size(); }

  std::uint64_t make_room() {
    if (recent_.size() > 3 * limits::mebibyte / word_size) {
      file_.append(std::span(recent_));
      recent_.clear();
    }
    return size();
  }

  std::uint64_t const* words_at(std::uint64_t position, std::size_t count) {
    if (position >= spilled()) return &recent_[position - spilled()];
    if (position < page_start_ || position + count > page_start_ + page_.size()) {
      page_start_ = position;
      page_.resize(std::clamp<std::uint64_t>(2048, count, spilled() - position));
      file_.read(position * word_size, std::span(page_));
    }
    return &page_[position - page_start_];
  }

  temporary_file file_;
  std::vector<std::uint64_t> recent_, page_;
  std::vector<field> args_;
  std::uint64_t page_start_ = 0, cursor_ = 0;
};

/// Takes one trace, and gives it again as often as is needed.
class spooled_trace final : public event_sink {
 public:
  void write(event const& e) override { events_.put(e); }
  void finish(trace_info const& read) override { info = stored_info(read); }

  void replay(event_sink& sink) {
    sink.start(info);
    events_.replay(sink);
    sink.finish(info);
  }

  stored_info info;

 private:
  event_spool events_;
};

}  // namespace tracelet::analysis
