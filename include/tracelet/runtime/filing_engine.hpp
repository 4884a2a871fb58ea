#pragma once

#include <string>
#include <tracelet/runtime/files/open_outputs.hpp>
#include <tracelet/runtime/steering_engine.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// Why a trace is written.
enum class write_reason {
  dump,
  window,   // a file of the run ends, and its events are then forgotten
  discard,  // the same, but nothing is written
  final,
};

struct write_request {
  write_reason why;
  std::string_view path = {};  // if given, it is meant exactly
  byte_sink* sink = nullptr;
};

/// Remembers whether the caller's sink refused anything.
struct watched_sink final : byte_sink {
  explicit watched_sink(byte_sink* to) noexcept : out(to) {}
  bool write(std::string_view bytes) override { return !(failed = failed || !out->write(bytes)); }

  byte_sink* out;
  bool failed = false;
};

/// Adds where a trace goes, and who hears of it.
class filing_engine : public steering_engine {
 public:
  TRACELET_DETAIL_COLD void set_output(std::string_view pattern) noexcept final {
    bool changed = false;
    steer([&] {
      changed = pattern_ != pattern;
      pattern_ = join({pattern});
      pattern_is_inherited_ = false;
    });
    if (changed && output_setting().empty()) on_new_output();
  }

  /// An earlier callback may be running on another thread, so none is ever freed.
  TRACELET_DETAIL_COLD void on_file(receiver<std::string>* callback) noexcept final {
    steer([&] { callbacks_.push(callback); });
  }

 protected:
  explicit filing_engine(setup const& how) noexcept : steering_engine(how), callbacks_(heap_) {}
  ~filing_engine() = default;

  /// `set_output` has changed where files go. No lock is held.
  virtual void on_new_output() noexcept {}

  output_spec const* first_file_output() const noexcept {
    for (output_spec const& spec : setup_.outputs) {
      if (!spec.suffix.empty()) return &spec;
    }
    return nullptr;
  }

  /// Opens all outputs that the request is for. This and the next five need `writing_`.
  TRACELET_DETAIL_COLD void open(open_outputs& outputs, write_request const& request) {
    for (output_spec const& spec : setup_.outputs) {
      if (spec.on_demand && request.why != write_reason::dump) continue;
      if (spec.suffix.empty()) {
        outputs.add(spec, nullptr);
      } else {
        outputs.add_file(spec, path_for(spec, request));
      }
    }
  }

  TRACELET_DETAIL_COLD std::string path_for(output_spec const& spec, write_request const& request) {
    std::string given = join({request.path.empty() ? output_setting() : request.path});
    bool is_inherited = is_child_;
    bool is_scheduled = false;
    {
      platform::lock const held(store_.mutex);
      if (given.empty() && !pattern_.empty()) {
        given = join({pattern_});
        is_inherited = pattern_is_inherited_;
      }
      is_scheduled = switchboard_.is_scheduled();
    }
    // The plain name is the final trace's, or where there is none, the first dump's.
    bool const is_exact = !request.path.empty();
    bool const is_numbered =
        !is_exact && (is_scheduled || (request.why == write_reason::dump &&
                                       (!spec.on_demand || files_written_ != 0)));
    trace_root const& root = store_.entries.root();
    name_fields const fields{
        is_exact ? static_cast<std::int64_t>(platform::wall_ns()) : root.base_time_ns, root.rank,
        root.pid, files_written_ + 1};
    return names_.choose({given, is_exact, is_inherited, is_numbered, fields, root.base_time_ns},
                         spec, spec.suffix.empty() ? spec : *first_file_output());
  }

  TRACELET_DETAIL_COLD status commit(open_outputs& outputs, write_request const& request,
                                     path_list& finished) {
    status result = outputs.commit(finished);
    if (request.sink != nullptr || !result) return result;
    spend_names(outputs);
    count_file(request);
    return result;
  }

  void count_file(write_request const& request) noexcept {
    if (request.path.empty() || contains(request.path, "{n}")) ++files_written_;
  }

  void spend_name(std::string_view path) noexcept { names_.claims.spend(path); }

  TRACELET_DETAIL_COLD void spend_names(open_outputs const& outputs) noexcept {
    for (open_outputs::entry const& e : outputs.entries()) {
      if (e.file != nullptr) spend_name(e.file->path());
    }
  }

  /// Called outside the tracer, so that the callback may record, dump or fork.
  TRACELET_DETAIL_COLD void announce(write_request const& request, status const& result,
                                     path_list& finished) noexcept {
    receiver<std::string>* callback = nullptr;
    steer([&] { callback = callbacks_.empty() ? nullptr : callbacks_.back(); });
    attempt([&] {
      if (!result && request.sink == nullptr) say_failure("", result);
      for (std::string path; finished.next(path);) {
        if (request.why != write_reason::dump) say({TRACELET_DETAIL_TEXT("wrote "), path});
        if (callback == nullptr) continue;
        status const outcome = attempt([&] { callback->receive(path); });
        if (!outcome) say_failure(TRACELET_DETAIL_TEXT("the on_file callback failed: "), outcome);
      }
    });
  }

  /// In a forked child.
  void leave_parents_files() noexcept {
    is_child_ = pattern_is_inherited_ = true;
    files_written_ = 0;
    names_.claims.forget();
  }

 private:
  static std::string_view output_setting() noexcept {
    return trim(platform::setting("TRACELET_OUTPUT"));
  }

  // Under the store's lock, so that a fork finds them whole.
  std::string pattern_;
  bool pattern_is_inherited_ = false;
  scratch heap_;
  buffer<receiver<std::string>*> callbacks_;

  // Under `writing_`.
  file_names names_;
  std::uint64_t files_written_ = 0;
  bool is_child_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
