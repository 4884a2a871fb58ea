#include "analysis/import/runs/trace_file.hpp"
#include "analysis/base/notes.hpp"

#include <fmt/core.h>

#include <chrono>
#include <filesystem>
#include <stdexcept>
#include <tracelet/analysis/read_trace.hpp>
#include "analysis/base/times.hpp"
#include "analysis/base/value_text.hpp"
#include "analysis/import/bytes/archive_folder.hpp"
#include "analysis/import/formats.hpp"
#include "analysis/import/trace_losses.hpp"

#include "analysis/import/runs/file_names.hpp"

namespace tracelet::analysis {
namespace {

/// Thrown to end a reading.
struct seen_enough {};

/// For a reading that wants only a file's start.
read_options first_bytes_only() {
  return {.on_progress =
              [](std::uint64_t size) {
                if (size > 4 * limits::mebibyte) throw seen_enough();
              },
          .from_ns = INT64_MAX};
}

std::int64_t change_time_ns(std::string const& path) {
  using namespace std::chrono;
  std::error_code error;
  auto const changed = std::filesystem::last_write_time(path, error);
  if (error) return 0;
  // Not every standard library converts between the two clocks.
  auto const age = duration_cast<nanoseconds>(decltype(changed)::clock::now() - changed);
  return (duration_cast<nanoseconds>(system_clock::now().time_since_epoch()) - age).count();
}

/// "out-2.json.tracelet" stands for "out.json" if that one's journal was in the way, and otherwise
/// for "out-2.json". A journal that the user has renamed stands for its new name. `told` is empty
/// in the earlier layouts.
std::string output_of_journal(std::string const& path, std::string const& told) {
  std::string const own(without_suffix(path, journal_suffix));
  marked_name const marked(own, "");
  std::error_code ignored;
  bool const has_made_way =
      told.empty()
          ? marked.number.size() <= 2 &&
                std::filesystem::exists(fmt::format("{}{}", marked.plain, journal_suffix), ignored)
          : std::filesystem::path(marked.plain).filename() == told;
  return has_made_way ? marked.plain : own;
}

class detail_taker final : public event_sink {
 public:
  explicit detail_taker(trace_file& into) noexcept : file_(&into) {}

  void write(event const& /*e*/) override {}

  void start(trace_info const& info) override {
    if (info.base_time_ns > 0) {
      file_->process = {std::min(info.base_time_ns, limits::latest_ns),
                        member_text(info.details, "host"), member_text(info.details, "pid")};
    }
    file_->rank = info.rank;
    file_->part = integer_detail(info, part_key).value_or(0);
    file_->since_ns = integer_detail(info, since_key).value_or(0);
    file_->whole_from_ns = whole_from_ns(info);
    file_->is_dump = has_detail(info, dump_detail.key);
    file_->is_worker = has_detail(info, worker_detail.key);
    file_->parent_pid = member_text(info.details, parent_key);
    file_->is_blank = file_->is_journal && find_field(info.details, "pid") == nullptr;
    output = member_text(info.details, output_key);
    throw seen_enough();
  }

  std::string output;

 private:
  trace_file* file_;
};

}  // namespace

trace_file describe_file(std::string const& path) {
  trace_file file;
  file.path = file.output = path;
  if (path == "-") return file;
  std::error_code ignored;
  file.archive = archive_folder::find(path);
  bool const is_regular = file.archive || std::filesystem::is_regular_file(path, ignored);
  if (is_regular)
    file.size =
        file.archive ? file.archive->size_of(path) : std::filesystem::file_size(path, ignored);
  file.process.start_ns = file.changed_ns = change_time_ns(archive_folder::file_of(path));
  file.is_blank = is_regular ? file.size == 0 && path.ends_with(journal_suffix)
                             : is_named_as_journal(path) && !std::filesystem::exists(path, ignored);
  file.is_journal = file.is_blank || is_mapped_file(path);
  detail_taker details(file);
  try {
    if (file.size != 0) read_trace(path, details, first_bytes_only());
  } catch (seen_enough const&) {
  } catch (std::runtime_error const&) {
  }
  if (file.is_journal) file.output = output_of_journal(path, details.output);
  return file;
}

bool has_ended_by(trace_file const& file, std::int64_t time_ns) {
  struct later_event final : event_sink {
    void write(event const& e) override {
      if (has_time(e) && e.time_ns + e.duration_ns > limit_ns) throw seen_enough();
    }
    std::int64_t limit_ns = 0;
  } sink;
  sink.limit_ns = time_ns - file.process.start_ns;
  if (file.whole_from_ns > sink.limit_ns) return false;
  // A store into a mapping need not change a file's time, and a copy is later than its events.
  if (!file.is_journal && file.changed_ns <= time_ns) return true;
  try {
    read_trace(file.path, sink, {.needed_args = std::vector<std::string>(), .from_ns = INT64_MAX});
  } catch (seen_enough const&) {
    return false;
  } catch (trace_error const&) {
    // Then it has no later event that anyone could read.
  }
  return true;
}

bool is_other_json(std::string const& path) {
  struct first_event final : event_sink {
    void write(event const& /*e*/) override { throw seen_enough(); }
  } sink;
  if (std::error_code ignored;
      has_suffix(path, "tracelet") ||
      !std::filesystem::is_regular_file(archive_folder::file_of(path), ignored))
    return false;
  try {
    read_trace(path, sink, first_bytes_only());
  } catch (seen_enough const&) {
    return false;
  } catch (not_a_trace const&) {
    return true;
  } catch (trace_error const&) {
    // Reading it will say what is wrong.
  }
  return false;
}

}  // namespace tracelet::analysis
