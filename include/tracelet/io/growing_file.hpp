#pragma once

#include <cerrno>
#include <tracelet/base/buffer.hpp>
#include <tracelet/io/file_sink.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The file of a stream, which has its name while it grows. A fault that may pass, such as a full
/// disk, only stalls it: it holds what it is given until `catch_up` can write that.
class growing_file final : public file_sink {
 public:
  TRACELET_DETAIL_COLD growing_file(std::string_view path, unsigned permissions, scratch& memory)
      : file_sink(path, platform::host_patience_ms, permissions),
        held_(memory),
        is_open_(!failed()) {
    if (may_pass(error_)) stall_ = std::exchange(error_, 0);
  }

  /// The bytes so far, held ones included.
  std::uint64_t size() const noexcept { return size_; }
  /// Why bytes are held, or 0.
  int stall() const noexcept { return failed() ? 0 : stall_; }

  TRACELET_DETAIL_COLD void catch_up(int patience_ms = 0) {
    if (stall() == 0) return;
    int error = !is_open_ ? open() : stall_ == EBADF ? file_.reopen(location()) : 0;
    is_open_ = is_open_ || error == 0;
    std::string_view rest(held_.data(), held_.size());
    if (error == 0) error = file_.write(rest, patience_ms);
    held_.erase(0, held_.size() - rest.size());
    if (!may_pass(error)) fail(error);
    // A descriptor that could not be opened again is still closed.
    if (stall_ != EBADF || (error != EMFILE && error != ENFILE)) stall_ = error;
  }

  /// Makes all that was written so far readable under the file's name.
  TRACELET_DETAIL_COLD void publish() {
    pass({}, gzip_step::flush);
    if (stall_ == EBADF) catch_up();
    if (stall_ != 0 || is_stream() || is_published_) return;
    give_name();
    fix_location();
    file_.append_at(location());
    is_published_ = true;
  }

  /// Whether another program has cut it, as logrotate's copytruncate does.
  bool is_truncated() const noexcept {
    return !failed() && !is_stream() && file_.is_shorter_than(size_ - held_.size());
  }

  /// Empties it, since no format can be read without its start. `lost` counts the events so far.
  TRACELET_DETAIL_COLD void start_over(std::uint64_t lost) noexcept {
    fail(file_.make_empty());
    restart_compression();
    held_.clear();
    size_ = 0;
    lost_ = lost;
  }
  std::uint64_t lost() const noexcept { return lost_; }

  /// Nothing more may be written.
  using file_sink::end;

  /// Before `commit`: the last try. A file that was removed meanwhile is put back.
  TRACELET_DETAIL_COLD void settle() {
    end();
    catch_up(patience_ms_);
    fail(stall_);
    if (is_truncated()) fail(EIO);  // too late to start over
    if (failed() || is_stream() || !is_named() || file_.lies_at(location())) return;
    fail(platform::make_folders_for(location()));
    platform::remove_file(location());
    platform::file copy;
    fail(copy.create(location(), file_.permissions()));
    if (!failed()) fail(file_.move_into(copy));
  }

 private:
  bool may_pass(int error) const noexcept {
    if (is_stream()) return error == ETIMEDOUT;
    return error == ENOSPC || error == platform::over_quota || error == EFBIG || error == EMFILE ||
           error == ENFILE || error == EBADF;
  }

  int put(std::string_view bytes) override {
    size_ += bytes.size();
    if (stall_ == 0) {
      stall_ = file_.write(bytes, patience_ms_);
      if (!may_pass(stall_)) return stall_;
    }
    return held_.append(bytes) ? 0 : ENOMEM;
  }

  buffer<char> held_;
  std::uint64_t size_ = 0, lost_ = 0;
  int stall_ = 0;
  bool is_open_, is_published_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
