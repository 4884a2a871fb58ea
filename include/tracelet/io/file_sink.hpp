#pragma once

#include <cerrno>
#include <string_view>
#include <tracelet/base/status.hpp>
#include <tracelet/base/text_buffer.hpp>
#include <tracelet/io/gzip_stream.hpp>
#include <tracelet/output/byte_sink.hpp>
#include <tracelet/platform/file.hpp>
#include <tracelet/platform/process.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

TRACELET_DETAIL_COLD inline checked_status file_error(int code, std::string_view path) {
  return {
      code,
      text_buffer{TRACELET_DETAIL_TEXT("cannot write "), path, ": ", platform::error_text(code)},
      path};
}

/// Writes a file whole or not at all: under a temporary name until `commit`. It makes missing
/// folders, writes pipes and devices in place, and compresses if the path ends in ".gz".
class file_sink final : public byte_sink {
 public:
  TRACELET_DETAIL_COLD explicit file_sink(std::string_view path)
      : path_{path}, compressed_(TRACELET_DETAIL_ZLIB && ends_with(path, ".gz")) {
    error_ =
        platform::is_stream(path_.c_str()) ? file_.open_stream(path_.c_str()) : create_temporary();
  }
  file_sink(file_sink const&) = delete;
  file_sink& operator=(file_sink const&) = delete;
  TRACELET_DETAIL_COLD ~file_sink() override {
    file_.close();
    if (!temporary_.empty()) platform::remove_file(temporary_.c_str());
  }

  bool write(std::string_view bytes) override { return pass(bytes, gzip_step::more); }

  /// Gives the file its name while it still grows, with all that was written so far readable.
  void publish() {
    pass({}, gzip_step::flush);
    rename();
  }

  TRACELET_DETAIL_COLD checked_status commit() {
    pass({}, gzip_step::finish);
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

 private:
  TRACELET_DETAIL_COLD bool pass(std::string_view bytes, gzip_step step) {
    if (failed()) return false;
    if (compressed_) {
      error_ = gzip_.write(bytes, step, file_);
    } else if (!bytes.empty()) {
      error_ = file_.write(bytes);
    }
    return !failed();
  }

  // Beside the target, since a rename cannot cross file systems. The name is short, since the
  // target's may be as long as a name can be.
  int create_temporary() {
    is_stream_ = false;
    if (int const error = platform::make_folders_for(path_.c_str())) return error;
    target_ = platform::follow_links(path_.c_str());
    int error = EEXIST;
    for (auto n = reinterpret_cast<std::uintptr_t>(this); error == EEXIST; ++n) {
      temporary_ = text_buffer{folder_of(target_), ".tracelet-", decimal(n), ".tmp"};
      error = file_.create(temporary_.c_str());
    }
    if (error != 0) temporary_.truncate(0);
    return error;
  }

  TRACELET_DETAIL_COLD void rename() {
    if (failed() || temporary_.empty()) return;
    fail(platform::replace_file(temporary_.c_str(), target_.c_str()));
    if (failed()) return;
    temporary_.truncate(0);
    target_ = platform::follow_links(target_.c_str());
  }

  text_buffer path_, target_, temporary_;
  bool compressed_, is_stream_ = true;
  platform::file file_;
  int error_ = 0;
  gzip_stream gzip_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
