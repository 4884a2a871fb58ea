#pragma once

#include <cerrno>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/event_sink.hpp>
#include <tracelet/format/tensor/writer.hpp>
#include <tracelet/io/file_sink.hpp>
#include <tracelet/runtime/files/name_pattern.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The paths of finished files, each ended by a null character.
class path_list {
 public:
  /// Hears when `on_file` has returned from the last path. No lock is held then.
  class listener {
   public:
    virtual void on_announced(path_list const& paths) noexcept = 0;

   protected:
    ~listener() = default;
  };

  listener* waiting = nullptr;
  bool has_said_failure = false;  // of the write, while it went on

  TRACELET_DETAIL_COLD void add(std::string_view path) { paths_.append({path, null_character}); }

  /// Gives each path in turn, and then an empty one.
  TRACELET_DETAIL_COLD std::string_view next() noexcept {
    if (read_ == paths_.view().size()) {
      if (waiting != nullptr && read_ != 0) waiting->on_announced(*this);
      return {};
    }
    std::string_view const path = paths_.c_str() + read_;
    read_ += path.size() + 1;
    return path;
  }

 private:
  text_buffer paths_;
  std::size_t read_ = 0;
};

/// The writers and files of one trace while it is written. It passes each event to all of them.
class open_outputs : public event_sink {
 public:
  struct entry {
    output_spec const* spec;
    event_sink* writer;
    file_sink* file;     // null if it writes none
    file_sink* tensors;  // null until there is data
  };

  explicit open_outputs(scratch& memory) noexcept : memory_(&memory), entries_(memory) {}
  TRACELET_DETAIL_COLD ~open_outputs() override {
    for (entry const& e : entries_) {
      memory_->destroy(e.writer);
      delete e.file;
      delete e.tensors;
    }
  }

  /// Adds an output that writes to `out`, or to no bytes at all.
  TRACELET_DETAIL_COLD void add(output_spec const& spec, byte_sink* out) {
    if (entries_.add({&spec, nullptr, nullptr, nullptr})) {
      entries_.back().writer = spec.make(out, *memory_);
    }
  }

  TRACELET_DETAIL_COLD void add_file(output_spec const& spec, text_buffer path,
                                     unsigned permissions = platform::usual_permissions) {
    // Two outputs of one format would otherwise share a name.
    for (entry const& e : entries_) {
      if (e.file != nullptr && is_same_text(e.file->path(), path))
        path = numbered_path(path, "", 2);
    }
    if (!entries_.add({&spec, nullptr, nullptr, nullptr})) return;
    entry& added = entries_.back();
    added.file = make_file(path, permissions);
    added.writer = spec.make(added.file, *memory_);
  }

  buffer<entry> const& entries() const noexcept { return entries_; }

  /// False if there is no point in decoding anything.
  TRACELET_DETAIL_INLINE bool is_usable() const noexcept {
    bool any = false;
    for (entry const& e : entries_) any = any || e.file == nullptr || !e.file->failed();
    return any && !memory_->exhausted();
  }

  TRACELET_DETAIL_COLD void start(trace_info const& info) override {
    base_time_ns_ = info.base_time_ns;
    for (entry const& e : entries_) e.writer->start(info);
  }
  TRACELET_DETAIL_LIGHT void write(event const& e) override {
    if (e.kind == event_kind::tensor_data) [[unlikely]] {
      return write_tensor_data(e);
    }
    for (entry const& to : entries_) to.writer->write(e);
  }
  TRACELET_DETAIL_LIGHT void write_leaves(leaves row) override {
    for (entry const& to : entries_) to.writer->write_leaves(row);
  }
  TRACELET_DETAIL_COLD void finish(trace_info const& info) override {
    for (entry const& e : entries_) e.writer->finish(info);
  }

  /// Completes the files, and adds those that are whole to `finished`. Returns the first failure,
  /// or else the first path.
  TRACELET_DETAIL_COLD checked_status commit(path_list& finished) {
    checked_status result(memory_->exhausted() ? ENOMEM : 0);
    bool has_path = false;
    for (entry const& e : entries_) {
      // The data goes first, so that whoever sees the trace finds it.
      for (file_sink* const file : {e.tensors, e.file}) {
        if (file == nullptr) continue;
        if (memory_->exhausted()) file->fail(ENOMEM);
        checked_status outcome = file->commit();
        if (outcome) finished.add(file->path());
        bool const is_news = outcome ? result && !has_path && file == e.file : result || !has_path;
        if (is_news) result = std::move(outcome);
        has_path = has_path || is_news;
      }
    }
    return result;
  }

 protected:
  /// Gives an output a writer that knows nothing of what was written. False if there is no memory.
  bool renew_writer(entry const& of) {
    event_sink* const fresh = of.spec->make(of.file, *memory_);
    if (fresh == nullptr) return false;
    entry& changed = entries_[static_cast<std::size_t>(&of - entries_.data())];
    memory_->destroy(std::exchange(changed.writer, fresh));
    return true;
  }

 private:
  TRACELET_DETAIL_COLD virtual file_sink* make_file(std::string_view path, unsigned permissions) {
    return new file_sink(path, platform::host_patience_ms, permissions);
  }

  // Beside a pipe there is no place for a second file, so there the writer gets the data.
  TRACELET_DETAIL_COLD void write_tensor_data(event const& e) {
    for (entry& to : entries_) {
      if (to.tensors == nullptr && to.file != nullptr && !to.file->is_stream()) {
        to.tensors = make_file(tensor_file_path(to.file->path()), to.file->permissions());
        start_tensor_file(*to.tensors, base_time_ns_);
      }
      to.tensors != nullptr ? write_tensor_frame(*to.tensors, e) : to.writer->write(e);
    }
  }

  scratch* memory_;
  buffer<entry> entries_;
  std::int64_t base_time_ns_ = 0;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
