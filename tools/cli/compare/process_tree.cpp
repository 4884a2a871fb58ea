#include "compare/process_tree.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace tracelet::cli {
namespace {

namespace fs = std::filesystem;

/// A process may end at any moment, and then has none.
std::vector<fs::path> entries_of(pid_t process, char const* folder) {
  std::vector<fs::path> all;
  std::error_code gone;
  for (fs::directory_iterator at(fmt::format("/proc/{}/{}", process, folder), gone), end; at != end;
       at.increment(gone))
    all.push_back(at->path());
  return all;
}

/// The number behind a word, as in "MemAvailable: 123 kB".
std::uint64_t figure_in(std::string const& path, std::string_view key) {
  std::ifstream in(path);
  std::uint64_t figure = 0;
  for (std::string word; in >> word && word != key;) continue;
  in >> figure;
  return figure;
}

bool is_network_socket(pid_t process, std::string_view target) {
  constexpr std::string_view head = "socket:[";
  if (!target.starts_with(head)) return false;
  std::string const inode =
      fmt::format(" {} ", target.substr(head.size(), target.size() - head.size() - 1));
  for (char const* const table : {"tcp", "tcp6", "udp", "udp6"}) {
    std::ifstream in(fmt::format("/proc/{}/net/{}", process, table));
    for (std::string line; std::getline(in, line);) {
      if (line.find(inode) != std::string::npos) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<pid_t> descendants() {
  std::vector<pid_t> all = {::getpid()};
  for (std::size_t next = 0; next < all.size(); ++next) {
    for (fs::path const& thread : entries_of(all[next], "task")) {
      std::ifstream children(thread / "children");
      for (pid_t child = 0; children >> child;) all.push_back(child);
    }
  }
  all.erase(all.begin());
  return all;
}

bool is_busy(pid_t group) {
  auto const has_running_thread = [](pid_t process) {
    return std::ranges::any_of(entries_of(process, "task"), [](fs::path const& thread) {
      std::string line;
      std::getline(std::ifstream(thread / "stat"), line);
      return line.compare(line.rfind(')') + 1, 2, " R") == 0;
    });
  };
  return has_running_thread(group) || std::ranges::any_of(descendants(), [&](pid_t process) {
           return ::getpgid(process) == group && has_running_thread(process);
         });
}

void used_things::look(std::string const& own_folder) {
  std::uint64_t now_kib = 0;
  std::error_code gone;
  std::set<std::string> inherited;  // such as a CI system's log
  for (fs::path const& link : entries_of(::getpid(), "fd"))
    inherited.insert(fs::read_symlink(link, gone));
  for (pid_t const process : descendants()) {
    now_kib += figure_in(fmt::format("/proc/{}/status", process), "RssAnon:");
    for (fs::path const& link : entries_of(process, "fd")) {
      std::string const target = fs::read_symlink(link, gone);
      if (inherited.contains(target)) continue;
      has_network = has_network || is_network_socket(process, target);
      for (char const* const device :
           {"/dev/nvidia", "/dev/kfd", "/dev/dri/", "/dev/accel", "/dev/dxg"})
        has_device = has_device || target.starts_with(device);
      // The link's permissions are those with which the file was opened.
      if ((fs::symlink_status(link, gone).permissions() & fs::perms::owner_write) !=
              fs::perms::none &&
          fs::is_regular_file(target, gone) && !target.starts_with(own_folder))
        written_files.insert(target);
    }
  }
  memory_kib = std::max(memory_kib, now_kib);
}

std::string used_things::conflict_with(used_things const& other) const {
  if (has_device || other.has_device) return "a GPU's work cannot be paused";
  if (has_network && other.has_network) return "both use the network";
  for (std::string const& file : written_files) {
    if (other.written_files.contains(file)) return "both write " + file;
  }
  return 2 * (memory_kib + other.memory_kib) > figure_in("/proc/meminfo", "MemAvailable:")
             ? "together they may need too much memory"
             : "";
}

}  // namespace tracelet::cli
