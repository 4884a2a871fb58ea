#include "analysis/import/bytes/archive_folder.hpp"

#include <fstream>
#include <mutex>

#include "analysis/import/bytes/unpacking.hpp"

namespace tracelet::analysis {
namespace {

/// Paths are plain text, which Spark even sends to other machines. So they are looked up here.
struct open_folders {
  std::mutex mutex;
  std::map<std::string, std::weak_ptr<archive_folder const>> by_path;
};

open_folders& folders() {
  static open_folders all;
  return all;
}

/// Visits nothing if the file is no archive. Returns whether it is cut off.
bool walk(std::string const& path, trace_notes& notes,
          std::function<void(std::string const&, byte_source&)> const& visit) {
  std::ifstream in(path, std::ios::binary);
  stream_source file(in);
  bool is_cut = false;
  decompress(file, notes, [&](byte_source& plain) {
    is_cut = is_archive(plain) && for_each_trace_in(plain, notes, visit);
  });
  return is_cut;
}

/// One that is cut off may have had more.
bool has_several_traces(std::string const& path) {
  struct second_trace {};
  bool has_first = false;
  try {
    trace_notes unsaid;
    return walk(path, unsaid, [&](std::string const& /*name*/, byte_source& /*bytes*/) {
      if (std::exchange(has_first, true)) throw second_trace();
    });
  } catch (second_trace const&) {
    return true;
  } catch (trace_error const&) {
    // Reading it will say what is wrong.
    return false;
  }
}

}  // namespace

class archive_folder::source final : public byte_source {
 public:
  /// The traces share what one file may expand to.
  source(archive_folder const& folder, extent trace, progress_function on_progress)
      : byte_source(limits::expansion_checked_from / folder.traces_.size()),
        bytes_(&folder.bytes_),
        trace_(trace),
        on_progress_(std::move(on_progress)) {
    if (trace.is_cut) mark_cut();
    begin();
  }

 private:
  std::size_t fill(std::span<char> room) override {
    room = room.first(std::min<std::uint64_t>(room.size(), trace_.size - offset()));
    bytes_->read(trace_.start + offset(), room);
    if (on_progress_) on_progress_(offset() + room.size());
    return room.size();
  }

  temporary_file const* bytes_;
  extent trace_;
  progress_function on_progress_;
};

std::shared_ptr<archive_folder const> archive_folder::open(std::string const& path) {
  std::error_code ignored;
  bool const is_folder =
      file_of(path) != path ||
      (path != "-" && std::filesystem::is_regular_file(path, ignored) && has_several_traces(path));
  return is_folder ? unpack(std::string(without_suffix(path, "/"))) : nullptr;
}

std::shared_ptr<archive_folder const> archive_folder::find(std::string const& path) {
  if (file_of(path) == path) return nullptr;
  std::shared_ptr<archive_folder const> folder;
  for (std::size_t end = 0; end != path.npos && !folder;) {
    end = path.find('/', end + 1);
    std::scoped_lock const held(folders().mutex);
    if (auto const known = folders().by_path.find(path.substr(0, end));
        known != folders().by_path.end())
      folder = known->second.lock();
  }
  if (!folder) folder = unpack(path);
  return folder && folder->traces_.contains(path) ? folder : nullptr;
}

std::shared_ptr<archive_folder const> archive_folder::unpack(std::string const& path) {
  auto const folder = std::make_shared<archive_folder>();
  folder->fill(file_of(path), path);
  if (folder->traces_.empty()) return nullptr;
  std::scoped_lock const held(folders().mutex);
  std::erase_if(folders().by_path, [](auto const& entry) { return entry.second.expired(); });
  folders().by_path[path] = folder;
  return folder;
}

std::string archive_folder::file_of(std::string const& path) {
  std::error_code error;
  if (std::filesystem::exists(std::filesystem::status(path, error)) ||
      error != std::errc::not_a_directory)
    return path;
  for (std::size_t end = 0; (end = path.find('/', end + 1)) != path.npos;) {
    if (std::filesystem::is_regular_file(path.substr(0, end), error)) return path.substr(0, end);
  }
  return path;
}

std::vector<std::string> archive_folder::paths() const {
  std::vector<std::string> all;
  all.reserve(traces_.size());
  for (auto const& trace : traces_) all.push_back(trace.first);
  return all;
}

std::unique_ptr<byte_source> archive_folder::read(std::string const& path,
                                                  progress_function on_progress) const {
  return std::make_unique<source>(*this, traces_.at(path), std::move(on_progress));
}

void archive_folder::fill(std::string const& archive, std::string const& wanted) {
  try {
    bool const is_cut = walk(archive, notes_, [&](std::string const& name, byte_source& trace) {
      std::string const path = fmt::format("{}/{}", archive, name);
      if (path != wanted && !path.starts_with(wanted + "/")) return;
      std::uint64_t const start = bytes_.size();
      for (; !trace.block().empty(); trace.advance()) bytes_.append(std::span(trace.block()));
      traces_[path] = {start, bytes_.size() - start, trace.cut()};  // as in tar, the last one holds
    });
    // What is missing has no trace of its own to say so.
    if (is_cut && !traces_.empty() && !traces_.contains(wanted))
      traces_.rbegin()->second.is_cut = true;
    if (traces_.contains(wanted)) notes_.clear();
  } catch (trace_error const& error) {
    throw trace_error(fmt::format("{}: {}", archive, error.what()));
  }
}

}  // namespace tracelet::analysis
