#pragma once

#include <tracelet/platform/system.hpp>

#if TRACELET_DETAIL_MAPS_FILES
#include <tracelet/chunks/journal/journal_file.hpp>
#include <tracelet/runtime/export/exporter.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Keeps a journal's file beside its output, under the output's name and ".tracelet". The
/// exporter's lock guards it.
class journal_name {
 public:
  journal_name(engine_parts const& parts, journal_file& file) noexcept
      : parts_(&parts), file_(&file) {}

  /// Makes the file, or moves it to a new output. An earlier run's file may be all that is left of
  /// its crash, so it is never replaced. Succeeds with no file if the output asks for none.
  TRACELET_DETAIL_COLD checked_status follow_output() {
    text_buffer const output = output_path();
    if (output.empty()) return {};
    unsigned const permissions = platform::permissions_of(output.c_str()) | 0600U;
    text_buffer path{output, ".tracelet"};
    int error = platform::make_folders_for(path.c_str());
    for (std::uint64_t n = 2; error == 0 && (error = take(path, output, permissions)) == EEXIST;
         ++n) {
      path = text_buffer{numbered_path(output, "", n), ".tracelet"};
      error = 0;
    }
    if (error == ENOTSUP) {
      return {error, text_buffer{path, TRACELET_DETAIL_TEXT(" would lie on a file system that may "
                                                            "hang or fail under a mapping")}};
    }
    if (error != 0) return file_error(error, path);
    return {};
  }

  TRACELET_DETAIL_COLD void remove() noexcept {
    trace_buffer::locked const held = parts_->buffer->lock();
    remove_link();
    file_->remove();
  }

  /// In a forked child.
  void forget() noexcept { link_ = {}; }

  /// The final trace's path. Where that is no regular file, only `storage::mapped` wants another.
  TRACELET_DETAIL_COLD text_buffer output_path() {
    static constexpr output_spec no_file{"", "", false, nullptr};
    bool const insists = !parts_->plan->storage.plan.has_log;
    output_spec const* const first = parts_->files->first_file_output();
    if (first == nullptr && !insists) return {};
    text_buffer path =
        parts_->files->path_for(first != nullptr ? *first : no_file, {write_reason::journal});
    if (!platform::is_stream(path.c_str())) return path;
    return insists ? parts_->files->path_for(no_file, {write_reason::journal, "./"})
                   : text_buffer();
  }

 private:
  /// Returns an errno value, which is EEXIST if the name is taken.
  TRACELET_DETAIL_COLD int take(text_buffer const& path, std::string_view output,
                                unsigned permissions) {
    // From the root, since the program may change its folder.
    std::size_t const folder = folder_of(path).size();
    text_buffer place{platform::follow_links(text_buffer{folder_of(path), "."}.c_str()), "/",
                      path.c_str() + folder};
    trace_buffer::locked const chunks = parts_->buffer->lock();
    chunks->entries.set_fact(text_field(output_key, output.substr(folder)), false);
    chunks->calibrate();
    if (!file_->is_open())
      return file_->create(place.c_str(), permissions, parts_->plan->storage.plan.has_log);
    if (is_same_text(place, file_->path) || is_same_text(place, link_)) return 0;

    // A link takes the name. Threads are writing, so the file cannot move to another file system,
    // and there the link stays.
    if (int const error = platform::make_link(file_->path.c_str(), place.c_str())) return error;
    remove_link();
    platform::limit_permissions(file_->path.c_str(), permissions);
    bool const has_moved = platform::replace_file(file_->path.c_str(), place.c_str()) == 0;
    (has_moved ? file_->path : link_) = std::move(place);
    return 0;
  }

  TRACELET_DETAIL_COLD void remove_link() noexcept {
    if (!link_.empty()) platform::remove_file(link_.c_str());
    forget();
  }

  engine_parts const* parts_;
  journal_file* file_;
  text_buffer
      link_;  // beside the output, if the file lies elsewhere; under the trace buffer's lock too
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
#endif
