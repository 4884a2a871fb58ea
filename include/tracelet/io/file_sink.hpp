#pragma once

#include <cerrno>
#include <string_view>
#include <tracelet/base/status.hpp>
#include <tracelet/base/text_buffer.hpp>
#include <tracelet/io/gzip_stream.hpp>
#include <tracelet/output/byte_sink.hpp>
#include <tracelet/platform/file.hpp>
#include <tracelet/platform/process.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

TRACELET_DETAIL_COLD inline checked_status file_error(int code, std::string_view path) {
  return {
      code,
      text_buffer{TRACELET_DETAIL_TEXT("cannot write "), path, ": ", platform::error_text(code)},
      path};
}

/// A shell leaves "~/" as it is in quotes and in settings files.
TRACELET_DETAIL_COLD inline text_buffer with_home(std::string_view path) {
  if (!starts_with(path, "~/")) return {path};
  std::string_view const home = platform::setting(TRACELET_DETAIL_WINDOWS ? "USERPROFILE" : "HOME");
  path.remove_prefix(1);
  return {home.empty() ? "." : home, path};
}

/// Writes a file whole or not at all: under a temporary name until `commit`. It makes missing
/// folders, writes pipes and devices in place, and compresses if the path ends in ".gz".
class file_sink : public byte_sink {
 public:
  /// `patience_ms` is how long a pipe may take nothing.
  TRACELET_DETAIL_COLD explicit file_sink(std::string_view path,
                                          int patience_ms = platform::endless_patience_ms)
      : patience_ms_(patience_ms),
        path_{path},
        compressed_(TRACELET_DETAIL_ZLIB && ends_with(path, ".gz")) {
    error_ = open();
  }
  file_sink(file_sink const&) = delete;
  file_sink& operator=(file_sink const&) = delete;
  TRACELET_DETAIL_COLD ~file_sink() override {
    file_.close();
    if (!temporary_.empty()) platform::remove_file(temporary_.c_str());
  }

  bool write(std::string_view bytes) override { return pass(bytes, gzip_step::more); }

  TRACELET_DETAIL_COLD checked_status commit() {
    end();
    fail(file_.close());
    rename();
    return result();
  }

  /// The first error is kept, and nothing is written after it.
  void fail(int code) noexcept {
    if (error_ == 0) error_ = code;
  }
  bool failed() const noexcept { return error_ != 0; }
  checked_status result() const {
    if (failed()) return file_error(error_, path_);
    return {0, "", path_};
  }
  std::string_view path() const noexcept { return path_; }

  /// Where the file lies once it has its name, whatever the working folder is by then. Empty for a
  /// pipe or a device.
  char const* location() const noexcept { return target_.c_str(); }
  bool is_stream() const noexcept { return is_stream_; }
  bool is_compressed() const noexcept { return compressed_; }

  /// For a forked child, which must leave its parent's file as it is.
  void abandon() noexcept {
    file_.close();
    if (!temporary_.empty()) temporary_.truncate(0);
    fail(EBADF);
  }

 protected:
  /// Takes the file's bytes, compressed already. Returns an errno value.
  virtual int put(std::string_view bytes) { return file_.write(bytes, patience_ms_); }

  TRACELET_DETAIL_COLD bool pass(std::string_view bytes, gzip_step step) {
    if (failed()) return false;
    if (compressed_) {
      error_ = gzip_.write(bytes, step, [this](std::string_view packed) { return put(packed); });
    } else if (!bytes.empty()) {
      error_ = put(bytes);
    }
    return !failed();
  }

  /// Empty once it has its name.
  std::string_view temporary_path() const noexcept { return temporary_; }
  bool is_named() const noexcept { return temporary_.empty(); }

  TRACELET_DETAIL_INLINE void end() {
    if (!std::exchange(has_ended_, true)) pass({}, gzip_step::finish);
  }

  // The temporary file lies beside the target, since a rename cannot cross file systems. Its name
  // is short, since the target's may be as long as a name can be.
  TRACELET_DETAIL_COLD int open() {
    is_stream_ = platform::is_stream(path_.c_str());
    if (is_stream_) return file_.open_stream(path_.c_str());
    target_ = platform::follow_links(path_.c_str());
    if (int const error = platform::make_folders_for(target_.c_str())) return error;
    int error = EEXIST;
    for (auto n = reinterpret_cast<std::uintptr_t>(this); error == EEXIST; ++n) {
      temporary_ = text_buffer{folder_of(target_), ".tracelet-", decimal(n), ".tmp"};
      error = file_.create(temporary_.c_str());
    }
    if (error == 0) return 0;
    temporary_.truncate(0);
    // A container may have just this file to write to.
    return platform::is_mounted(target_.c_str()) ? file_.overwrite(target_.c_str()) : error;
  }

  TRACELET_DETAIL_COLD void rename() {
    if (failed() || temporary_.empty()) return;
    int error = platform::replace_file(temporary_.c_str(), target_.c_str());
    if (error == EBUSY) {  // the target is a mount point
      if (has_ended_) file_.open_to_read(temporary_.c_str());
      error = file_.move_into(target_.c_str());
      platform::remove_file(temporary_.c_str());
    }
    fail(error);
    if (failed()) return;
    temporary_.truncate(0);
    target_ = platform::follow_links(target_.c_str());
  }

  platform::file file_;
  int patience_ms_, error_ = 0;

 private:
  text_buffer path_, target_, temporary_;
  bool compressed_, is_stream_ = false, has_ended_ = false;
  gzip_stream gzip_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
