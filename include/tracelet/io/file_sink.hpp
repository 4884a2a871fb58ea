#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <tracelet/base/status.hpp>
#include <tracelet/base/text.hpp>
#include <tracelet/io/gzip_stream.hpp>
#include <tracelet/output/byte_sink.hpp>
#include <tracelet/platform/file.hpp>
#include <tracelet/platform/process.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

TRACELET_DETAIL_COLD inline status file_error(int code, std::string_view path) {
  return {code,
          join({TRACELET_DETAIL_TEXT("cannot write "), path, ": ", platform::error_text(code)}),
          path};
}

/// Writes a file whole or not at all: under a temporary name until `commit`. It makes missing
/// folders, writes pipes and devices in place, and compresses if the path ends in ".gz".
class file_sink final : public byte_sink {
 public:
  TRACELET_DETAIL_COLD explicit file_sink(std::string path)
      : path_(std::move(path)), compressed_(TRACELET_DETAIL_ZLIB && path_.ends_with(".gz")) {
    raw_.error = platform::is_stream(path_) ? raw_.file.open_stream(path_) : create_temporary();
  }
  file_sink(file_sink const&) = delete;
  file_sink& operator=(file_sink const&) = delete;
  TRACELET_DETAIL_COLD ~file_sink() override {
    raw_.file.close();
    if (!temporary_.empty()) platform::remove_file(temporary_);
  }

  bool write(std::string_view bytes) override { return pass(bytes, gzip_step::more); }

  /// Gives the file its name while it still grows, with all that was written so far readable.
  TRACELET_DETAIL_COLD void publish() {
    pass({}, gzip_step::flush);
    rename();
  }

  TRACELET_DETAIL_COLD status commit() {
    pass({}, gzip_step::finish);
    fail(raw_.file.close());
    rename();
    return result();
  }

  /// The first error is kept, and nothing is written after it.
  void fail(int code) noexcept {
    if (raw_.error == 0) raw_.error = code;
  }
  bool failed() const noexcept { return raw_.error != 0; }
  TRACELET_DETAIL_COLD status result() const {
    if (failed()) return file_error(raw_.error, path_);
    return {0, "", path_};
  }
  std::string const& path() const noexcept { return path_; }

  /// Where the file lies once it has its name, whatever the working folder is by then. Empty for a
  /// pipe or a device.
  std::string const& location() const noexcept { return target_; }
  bool is_compressed() const noexcept { return compressed_; }

  /// For a forked child, which must leave its parent's file as it is.
  void abandon() noexcept {
    raw_.file.close();
    temporary_.clear();
    fail(EBADF);
  }

 private:
  struct raw_sink final : byte_sink {
    bool write(std::string_view bytes) override {
      if (error == 0 && !bytes.empty()) error = file.write(bytes);
      return error == 0;
    }
    platform::file file;
    int error = 0;
  };

  TRACELET_DETAIL_COLD bool pass(std::string_view bytes, gzip_step step) {
    if (!compressed_ || failed()) return raw_.write(bytes);
    if (!gzip_.write(bytes, step, raw_)) fail(ENOMEM);
    return !failed();
  }

  // Beside the target, since a rename cannot cross file systems. The name is short, since the
  // target's may be as long as a name can be.
  TRACELET_DETAIL_COLD int create_temporary() {
    if (int const error = platform::make_folders_for(path_)) return error;
    target_ = platform::follow_links(path_);
    std::string_view const folder(target_.data(), target_.find_last_of("/\\") + 1);
    int error = EEXIST;
    for (auto n = reinterpret_cast<std::uintptr_t>(this); error == EEXIST; ++n) {
      temporary_ = join({folder, ".tracelet-", decimal(n), ".tmp"});
      error = raw_.file.create(temporary_);
    }
    if (error != 0) temporary_.clear();
    return error;
  }

  TRACELET_DETAIL_COLD void rename() {
    if (failed() || temporary_.empty()) return;
    fail(platform::replace_file(temporary_, target_));
    if (failed()) return;
    temporary_.clear();
    target_ = platform::follow_links(target_);
  }

  std::string path_, target_, temporary_;
  bool compressed_;
  raw_sink raw_;
  gzip_stream gzip_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
