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

/// Writes a file whole or not at all: with no name until `commit`, or else with a temporary one. It
/// makes missing folders, writes pipes and devices in place, and compresses if the path ends in
/// ".gz". A file that it replaces passes its permissions on, and one that is read-only is refused.
class file_sink : public byte_sink {
 public:
  /// `patience_ms` is how long a pipe may take nothing. `permissions` is a further limit, for a
  /// file that belongs to another.
  TRACELET_DETAIL_COLD explicit file_sink(std::string_view path,
                                          int patience_ms = platform::endless_patience_ms,
                                          unsigned permissions = platform::usual_permissions)
      : patience_ms_(patience_ms),
        path_{path},
        permissions_(permissions),
        compressed_(TRACELET_DETAIL_ZLIB && ends_with(path, ".gz")) {
    error_ = open();
  }
  file_sink(file_sink const&) = delete;
  file_sink& operator=(file_sink const&) = delete;
  TRACELET_DETAIL_COLD ~file_sink() override {
    file_.close();
    if (!temporary_.empty()) platform::remove_file(temporary_.data());
  }

  bool write(std::string_view bytes) override { return pass(bytes, gzip_step::more); }

  TRACELET_DETAIL_COLD checked_status commit() {
    end();
    give_name();
    fail(file_.close());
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
  unsigned permissions() const noexcept { return permissions_; }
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

  /// Empty unless the file lies under such a name.
  std::string_view temporary_path() const noexcept { return temporary_; }
  bool is_named() const noexcept { return is_named_; }

  TRACELET_DETAIL_INLINE void end() {
    if (!std::exchange(has_ended_, true)) pass({}, gzip_step::finish);
  }

  TRACELET_DETAIL_COLD int open() {
    is_named_ = is_stream_ = platform::is_stream(path_.data());
    if (is_stream_) return file_.open_stream(path_.data());
    target_ = platform::follow_links(path_.data());
    char const* const target = location();
    permissions_ &= platform::permissions_of(target);
    if ((permissions_ & platform::owner_may_write) == 0) return EACCES;
    if (int const error = platform::make_folders_for(target)) return error;
    text_buffer folder{folder_of(target_), "."};
    if (file_.create_unnamed(folder.data(), permissions_) == 0) return 0;
    int const error = take_temporary_name(file_);
    // A container may have just this file to write to.
    if (error == 0 || !platform::is_mounted(target, folder.data())) return error;
    is_named_ = true;
    return file_.overwrite(target);
  }

  TRACELET_DETAIL_COLD void give_name() {
    if (failed() || is_named_) return;
    file_.touch();
    char const* const target = location();
    if (!temporary_.empty() || !file_.link(target)) error_ = replace(target);
    is_named_ = !failed();
  }

  /// Only the path of a file that exists can be made absolute.
  void fix_location() { target_ = platform::follow_links(location()); }
  void restart_compression() noexcept { gzip_.reset(); }

  platform::file file_;
  int patience_ms_, error_ = 0;

 private:
  // Links the file if it has no name yet, or else creates `fresh`. The name is beside the target,
  // since a rename cannot cross file systems, and short, since the target's may be as long as a
  // name can be.
  TRACELET_DETAIL_COLD int take_temporary_name(platform::file& fresh) {
    int error = EEXIST;
    for (auto n = reinterpret_cast<std::uintptr_t>(this); error == EEXIST; ++n) {
      temporary_ = text_buffer{folder_of(target_), ".tracelet-", decimal(n), ".tmp"};
      error = file_.link(temporary_.data()) ? 0 : fresh.create(temporary_.data(), permissions_);
    }
    if (error != 0) temporary_.truncate(0);
    return error;
  }

  // No call puts a file without a name in the place of another, so it gets one for a moment.
  TRACELET_DETAIL_INLINE int replace(char const* target) {
    [[maybe_unused]] platform::held_signals const held;
    platform::file copy;
    int error = 0;
    if (temporary_.empty()) {
      error = take_temporary_name(copy);
      if (copy.is_open()) error = file_.move_into(copy);
    } else if (has_ended_) {
      error = file_.close();  // a network file system may tell of a full disk only now
    }
    if (error == 0) error = platform::replace_file(temporary_.data(), target);
    if (error == EBUSY) {  // the target is a mount point
      if (!file_.is_open()) file_.open_to_read(temporary_.data());
      error = copy.overwrite(target);
      if (error == 0) error = file_.move_into(copy);
      platform::remove_file(temporary_.data());
    }
    if (error == 0) temporary_.truncate(0);
    return error;
  }

  text_buffer path_, target_, temporary_;
  unsigned permissions_;
  bool compressed_, is_stream_ = false, is_named_ = false, has_ended_ = false;
  gzip_stream gzip_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
