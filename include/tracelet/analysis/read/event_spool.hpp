#pragma once

#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <string>
#include <tracelet/analysis/limits.hpp>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/event/packed_event.hpp>
#include <tracelet/platform/process.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Keeps events for later: the last few MiB in memory, and the rest in a temporary file.
class event_spool {
 public:
  /// Returns the position to `get` it from.
  std::uint64_t put(event const& e) {
    if (recent_.size() > 4 * limits::mebibyte) spill();
    std::uint64_t const position = size();
    record_head const head{e, packed_size(e)};
    words_.resize(head.word_count);
    pack_event(e, words_.data());
    recent_.append(reinterpret_cast<char const*>(&head), sizeof head);
    recent_.append(reinterpret_cast<char const*>(words_.data()),
                   words_.size() * sizeof(std::uint64_t));
    return position;
  }

  /// Valid until the next call of this or of `put`.
  event get(std::uint64_t position) {
    cursor_ = position;
    record_head head;
    read(&head, sizeof head);
    words_.resize(head.word_count);
    read(words_.data(), words_.size() * sizeof(std::uint64_t));
    args_.resize(packed_arg_count(words_.data()));
    unpack_event(words_.data(), head.members, args_.data());
    return head.members;
  }

  /// The position behind the event that was got last.
  std::uint64_t cursor() const noexcept { return cursor_; }

  /// Writes every event to `sink`, in the order that they were put.
  void replay(event_sink& sink) {
    for (cursor_ = 0; cursor_ < size();) sink.write(get(cursor_));
  }

 private:
  struct record_head {
    event members;  // its views mean nothing until it is unpacked
    std::size_t word_count = 0;
  };

  struct file_closer {
    void operator()(std::FILE* file) const noexcept { std::fclose(file); }
  };

  std::uint64_t size() const noexcept { return spilled_ + recent_.size(); }

  void spill() {
    if (!file_) file_.reset(std::tmpfile());
    require(file_ && std::fseek(file_.get(), 0, SEEK_END) == 0 &&
            std::fwrite(recent_.data(), recent_.size(), 1, file_.get()) == 1);
    spilled_ += recent_.size();
    file_position_ = spilled_;
    recent_.clear();
  }

  void read(void* out, std::size_t count) {
    if (cursor_ >= spilled_) {
      std::memcpy(out, recent_.data() + (cursor_ - spilled_), count);
    } else {
      require(cursor_ == file_position_ ||
              (cursor_ <= LONG_MAX &&
               std::fseek(file_.get(), static_cast<long>(cursor_), SEEK_SET) == 0));
      require(std::fread(out, count, 1, file_.get()) == 1);
      file_position_ = cursor_ + count;
    }
    cursor_ += count;
  }

  static void require(bool worked) {
    if (!worked) {
      throw trace_error(join({"cannot use a temporary file: ", platform::error_text(errno)}));
    }
  }

  std::string recent_;
  std::vector<std::uint64_t> words_;
  std::vector<field> args_;
  std::unique_ptr<std::FILE, file_closer> file_;
  std::uint64_t spilled_ = 0, cursor_ = 0, file_position_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
