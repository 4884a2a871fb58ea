#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "analysis/base/notes.hpp"

namespace tracelet::analysis {

/// A file without a name, in TMPDIR. It is made at the first write. Any threads may read at once.
class temporary_file {
 public:
  temporary_file() = default;
  temporary_file(temporary_file const&) = delete;
  temporary_file& operator=(temporary_file const&) = delete;
  ~temporary_file() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  std::uint64_t size() const noexcept { return size_; }

  /// Returns where the items start.
  template <class T>
  std::uint64_t append(std::span<T> items) {
    std::uint64_t const position = size_;
    write(position, items);
    size_ += items.size_bytes();
    return position;
  }

  template <class T>
  void write(std::uint64_t position, std::span<T> items) {
    if (descriptor_ < 0) open();
    transfer(&::pwrite, position, std::as_bytes(items));
  }

  template <class T>
  void read(std::uint64_t position, std::span<T> items) const {
    transfer(&::pread, position, std::as_writable_bytes(items));
  }

 private:
  [[noreturn]] static void fail(std::error_code error = {errno, std::generic_category()}) {
    throw trace_error("cannot use a temporary file in TMPDIR: " + error.message());
  }

  void open() {
    std::error_code error;
    std::string path = std::filesystem::temp_directory_path(error) / "tracelet-XXXXXX";
    if (error) fail(error);
    descriptor_ = ::mkostemp(path.data(), O_CLOEXEC);
    if (descriptor_ < 0) fail();
    ::unlink(path.c_str());
  }

  void transfer(auto call, std::uint64_t position, auto bytes) const {
    while (!bytes.empty()) {
      ssize_t const done =
          call(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(position));
      if (done <= 0) fail();
      bytes = bytes.subspan(static_cast<std::size_t>(done));
      position += static_cast<std::uint64_t>(done);
    }
  }

  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

}  // namespace tracelet::analysis
