#pragma once

#include <fcntl.h>
#include <unistd.h>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <string>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/platform/process.hpp>

namespace tracelet::python {

/// A file without a name, in TMPDIR. Any threads may read it at once.
class temporary_file {
 public:
  temporary_file() {
    std::string path = std::filesystem::temp_directory_path() / "tracelet-XXXXXX";
    descriptor_ = ::mkostemp(path.data(), O_CLOEXEC);
    require(descriptor_);
    ::unlink(path.c_str());
  }
  temporary_file(temporary_file const&) = delete;
  temporary_file& operator=(temporary_file const&) = delete;
  ~temporary_file() { ::close(descriptor_); }

  void write(std::uint64_t position, std::span<std::byte const> bytes) const {
    transfer(&::pwrite, position, bytes);
  }
  void read(std::uint64_t position, std::span<std::byte> bytes) const {
    transfer(&::pread, position, bytes);
  }

 private:
  static void require(ssize_t result) {
    if (result < 0)
      throw trace_error(detail::join(
          {"cannot use a temporary file in TMPDIR: ", detail::platform::error_text(errno)}));
  }

  void transfer(auto call, std::uint64_t position, auto bytes) const {
    while (!bytes.empty()) {
      ssize_t const done =
          call(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(position));
      require(done);
      bytes = bytes.subspan(static_cast<std::size_t>(done));
      position += static_cast<std::uint64_t>(done);
    }
  }

  int descriptor_;
};

}  // namespace tracelet::python
