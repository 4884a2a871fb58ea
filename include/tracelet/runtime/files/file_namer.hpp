#pragma once

#include <tracelet/base/attempt.hpp>
#include <tracelet/chunks/trace_buffer.hpp>
#include <tracelet/record/services.hpp>
#include <tracelet/runtime/files/name_claims.hpp>
#include <tracelet/runtime/files/name_pattern.hpp>
#include <tracelet/runtime/files/open_outputs.hpp>
#include <tracelet/runtime/files/write_request.hpp>
#include <tracelet/runtime/steering/steering.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// The engine's part for where a trace goes, and who hears of it. It chooses paths so that no file
/// replaces another of this run.
class file_namer {
 public:
  TRACELET_DETAIL_INLINE file_namer(blueprint const& plan, trace_buffer const& buffer,
                                    steering& settings) noexcept
      : plan_(&plan), buffer_(&buffer), settings_(&settings) {}

  /// True if files will now go elsewhere.
  TRACELET_DETAIL_COLD bool set_pattern(std::string_view pattern) noexcept {
    inside_tracer const inside(*plan_);
    if (inside.is_reentered()) return false;
    platform::lock const held(mutex_);
    bool const is_new = !is_same_text(pattern_, pattern);
    ignore_exceptions([&] { pattern_ = text_buffer{pattern}; });
    pattern_is_inherited_ = false;
    if (!is_new || !output_setting().empty()) return false;
    folder_.note();
    return true;
  }

  /// At the first event. A program that changes its folder later must not scatter its files.
  TRACELET_DETAIL_COLD void fix_folder() noexcept {
    platform::lock const held(mutex_);
    if (folder_.view().empty()) folder_.note();
  }

  TRACELET_DETAIL_COLD void set_callback(file_callback* callback) noexcept {
    while (!platform::compare_exchange(callback_, callback->older, callback)) continue;
  }

  /// Tells the user of a write. It is called outside the tracer, so that the callback may record,
  /// dump or fork.
  TRACELET_DETAIL_COLD void announce(write_request const& request, status const& result,
                                     path_list& finished) noexcept {
    file_callback* const callback = platform::load_acquire(callback_);
    if (request.sink == nullptr && !finished.has_said_failure) say_failure("", result);
    for (std::string_view path; !(path = finished.next()).empty();) {
      if (request.why != write_reason::dump) say({TRACELET_DETAIL_TEXT("wrote "), path});
      if (callback == nullptr) continue;
      say_failure(TRACELET_DETAIL_TEXT("the on_file callback failed: "),
                  attempt([&] { callback->call(path); }));
    }
  }

  TRACELET_DETAIL_INLINE void name_as_child() noexcept {
    platform::lock const held(mutex_);
    is_child_ = pattern_is_inherited_ = true;
  }

  void before_fork() noexcept { mutex_.lock(); }
  TRACELET_DETAIL_INLINE void after_fork(bool in_child) noexcept {
    if (in_child) {
      is_child_ = pattern_is_inherited_ = true;
      files_written_ = 0;
      claims_.forget();
    }
    mutex_.unlock();
  }

  // The rest is for the exporter, which makes one write at a time.

  TRACELET_DETAIL_COLD output_spec const* first_file_output() const noexcept {
    for (output_spec const& spec : plan_->outputs) {
      if (!spec.suffix.empty()) return &spec;
    }
    return nullptr;
  }

  /// Opens all outputs that the request is for.
  TRACELET_DETAIL_COLD void open(open_outputs& outputs, write_request const& request) {
    for (output_spec const& spec : plan_->outputs) {
      if (spec.on_demand && request.why != write_reason::dump) continue;
      if (spec.suffix.empty()) {
        outputs.add(spec, nullptr);
      } else {
        text_buffer path = path_for(spec, request);
        output_spec const& format = format_for(path, spec);
        outputs.add_file(format, std::move(path));
      }
    }
  }

  /// The output that writes the format which the path's suffix asks for, or else `own`.
  TRACELET_DETAIL_COLD output_spec const& format_for(std::string_view path,
                                                     output_spec const& own) const noexcept {
    for (output_spec const& format : plan_->formats) {
      if (ends_with(without_suffix(path, ".gz"), format.suffix))
        return format.make != own.make ? format : own;
    }
    return own;
  }

  TRACELET_DETAIL_INLINE checked_status commit(open_outputs& outputs, write_request const& request,
                                               path_list& finished) {
    checked_status result = outputs.commit(finished);
    if (request.sink == nullptr && result) {
      note_written(outputs);
      count_file(request);
    }
    return result;
  }

  TRACELET_DETAIL_COLD text_buffer path_for(output_spec const& spec, write_request const& request) {
    bool const is_exact = !request.path.empty();
    bool is_inherited = false;  // chosen before a fork, so that the parent uses it too
    text_buffer pattern;
    text_buffer folder;  // empty if the working folder will do
    {
      std::string_view given = is_exact ? request.path : output_setting();
      platform::lock const held(mutex_);
      is_inherited = is_child_;
      if (given.empty() && !pattern_.empty()) {
        given = pattern_;
        is_inherited = pattern_is_inherited_;
      }
      pattern.append({given});
      platform::working_folder present;
      present.note();
      // A part's path is still used when the folder has changed.
      if (request.is_part || (!is_exact && !is_same_text(present.view(), folder_.view())))
        folder.append({folder_.view()});
    }
    output_spec const* const first = first_file_output();
    pattern = pattern_for(pattern, spec, first != nullptr && !spec.suffix.empty() ? *first : spec);

    trace_root const& root = buffer_->root();
    auto const time_ns =
        is_exact ? static_cast<std::int64_t>(platform::wall_ns()) : root.base_time_ns;
    text_buffer path = expand_pattern(pattern, {time_ns, root.rank, root.pid, files_written_ + 1});
    warn_and_mend(pattern, spec, path);
    if (platform::is_stream(path.c_str())) return path;
    if (!platform::is_absolute(path.c_str())) path = text_buffer{folder, path};
    // Whoever leaves part of the name to the clock does not mean to replace a file.
    if (is_exact && !contains(pattern, "{time}")) {
      claims_.insist(path);
      return path;
    }

    if (needs_rank(pattern)) add_number(path, "rank", static_cast<std::uint64_t>(root.rank));
    if (is_inherited && !contains(pattern, "{pid}")) add_number(path, "", root.pid);
    if (request.why == write_reason::journal) return path;
    if (!is_exact && is_numbered(spec, request) && !contains(pattern, "{n}")) {
      add_number(path, "n", files_written_ + 1);
    }
    text_buffer free{path.view()};
    for (std::uint64_t n = 2; !claims_.reserve(free, root.base_time_ns); ++n) {
      free = numbered_path(path, "", n);
    }
    return free;
  }

  /// Moves the next part of a rotation on to a number that no earlier run has used.
  TRACELET_DETAIL_COLD void skip_taken_names(write_request const& request) {
    for (std::size_t at = 0; at < plan_->outputs.size();) {
      output_spec const& spec = plan_->outputs[at++];
      if (spec.suffix.empty()) continue;
      text_buffer const path = path_for(spec, request);
      if (platform::is_stream(path.c_str()) || !platform::is_taken(path.c_str())) continue;
      ++files_written_;
      at = 0;
    }
  }

  TRACELET_DETAIL_INLINE void count_file(write_request const& request) noexcept {
    if (request.path.empty() || contains(request.path, "{n}")) ++files_written_;
  }

  /// When the program exits, or the module is unloaded.
  void leave() noexcept { claims_.leave(); }

  /// No later file will take these paths.
  void note_written(std::string_view path) noexcept { claims_.note_written(path); }
  TRACELET_DETAIL_INLINE void note_written(open_outputs const& outputs) noexcept {
    for (open_outputs::entry const& e : outputs.entries()) {
      if (e.file != nullptr) note_written(e.file->path());
    }
  }

 private:
  TRACELET_DETAIL_COLD static void add_number(text_buffer& path, char const* word,
                                              std::uint64_t number) {
    path = numbered_path(path, word, number);
  }

  TRACELET_DETAIL_INLINE static std::string_view output_setting() noexcept {
    return trim(platform::setting("TRACELET_OUTPUT"));
  }

  /// The plain name is the final trace's, or where there is none, the first dump's.
  TRACELET_DETAIL_INLINE bool is_numbered(output_spec const& spec,
                                          write_request const& request) const noexcept {
    return settings_->is_scheduled() || request.is_part ||
           (request.why == write_reason::dump && (!spec.on_demand || files_written_ != 0));
  }

  /// Not if the name has the rank already, as one from `trace_file_name` does, or a pid that the
  /// user asked for.
  TRACELET_DETAIL_COLD bool needs_rank(std::string_view pattern) const {
    std::int64_t const rank = buffer_->root().rank;
    return rank >= 0 && !contains(pattern, "{rank}") &&
           !contains(pattern,
                     text_buffer{"rank", decimal(static_cast<std::uint64_t>(rank)), "."}) &&
           (!contains(pattern, "{pid}") || contains(pattern, default_name));
  }

  /// Each warning is given once.
  TRACELET_DETAIL_COLD void warn_and_mend(std::string_view pattern, output_spec const& spec,
                                          text_buffer& path) {
    path = with_home(path);
    for (std::string_view const suffix : {".json", ".pftrace", ".tracelet"}) {
      if (!ends_with(without_suffix(path, ".gz"), suffix) ||
          is_same_text(suffix, format_for(path, spec).suffix))
        continue;
      if (spec.suffix.empty() || std::exchange(warned_of_suffix_, true)) continue;
      say({path, TRACELET_DETAIL_TEXT(" gets the format of "), spec.suffix,
           TRACELET_DETAIL_TEXT(": here the output policy chooses that, not the name")});
    }
    if (contains(path, "{") && !std::exchange(warned_of_field_, true)) {
      say({pattern,
           TRACELET_DETAIL_TEXT(" has an unknown field, which stays as it is. The fields are "
                                "{program}, {host}, {pid}, {rank}, {time} and {n}.")});
    }
    if (!TRACELET_DETAIL_ZLIB && ends_with(path, ".gz")) {
      if (!std::exchange(warned_of_gzip_, true)) {
        say({path,
             TRACELET_DETAIL_TEXT(" is written plain, without .gz: to compress it, build with "
                                  "-DTRACELET_ZLIB and -lz")});
      }
      path.truncate(path.view().size() - 3);
    }
  }

  blueprint const* plan_;
  trace_buffer const* buffer_;
  steering* settings_;
  file_callback* callback_ = nullptr;

  platform::mutex mutex_;  // for the pattern
  text_buffer pattern_;
  platform::working_folder folder_;  // that a relative one counts from
  bool pattern_is_inherited_ = false;

  name_claims claims_;
  std::uint64_t files_written_ = 0;
  bool is_child_ = false, warned_of_field_ = false, warned_of_gzip_ = false,
       warned_of_suffix_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
