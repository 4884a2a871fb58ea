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
    // The structs go in as they are. Of their views, only the sizes mean anything later.
    recent_.append(reinterpret_cast<char const*>(&e), sizeof e);
    for (field const& f : e.args) recent_.append(reinterpret_cast<char const*>(&f), sizeof f);
    recent_.append(e.name).append(e.category);
    for (field const& f : e.args) recent_.append(f.key).append(f.text);
    return position;
  }

  /// Valid until the next call.
  event get(std::uint64_t position) {
    cursor_ = position;
    event e;
    read(&e, sizeof e);
    fields_.resize(e.args.size());
    read(fields_.data(), fields_.size() * sizeof(field));
    std::size_t text_size = e.name.size() + e.category.size();
    for (field const& f : fields_) text_size += f.key.size() + f.text.size();
    text_.resize(text_size);
    read(text_.data(), text_size);

    char const* text = text_.data();
    auto const restore = [&text](std::string_view& view) {
      view = {text, view.size()};
      text += view.size();
    };
    restore(e.name);
    restore(e.category);
    for (field& f : fields_) {
      restore(f.key);
      restore(f.text);
    }
    e.args = fields_;
    return e;
  }

  /// Writes every event to `sink`, in the order that they were put.
  void replay(event_sink& sink) {
    for (cursor_ = 0; cursor_ < size();) sink.write(get(cursor_));
  }

 private:
  struct file_closer {
    void operator()(std::FILE* file) const noexcept { std::fclose(file); }
  };

  std::uint64_t size() const noexcept { return spilled_ + recent_.size(); }

  void spill() {
    if (!file_) file_.reset(std::tmpfile());
    require(file_ && std::fseek(file_.get(), 0, SEEK_END) == 0 &&
            std::fwrite(recent_.data(), recent_.size(), 1, file_.get()) == 1);
    file_position_ = spilled_ += recent_.size();
    recent_.clear();
  }

  void read(void* out, std::size_t count) {
    if (count == 0) return;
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
    if (!worked) throw trace_error(join({"cannot use a temporary file: ", std::strerror(errno)}));
  }

  std::string recent_, text_;
  std::vector<field> fields_;
  std::unique_ptr<std::FILE, file_closer> file_;
  std::uint64_t spilled_ = 0, cursor_ = 0, file_position_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
