#include "analysis/export/output_file.hpp"

#include <csignal>
#include <filesystem>
#include <stdexcept>

#include "analysis/import/bytes/archive_folder.hpp"

namespace tracelet::analysis {
namespace {

std::atomic<output_file*> newest_file = nullptr;

constexpr int ending_signals[] = {SIGINT, SIGTERM,
#ifdef SIGHUP
                                  SIGHUP
#endif
};

}  // namespace

output_file::output_file(std::string_view path, unsigned permissions)
    : file_sink(path, platform::endless_patience_ms, permissions),
      unfinished_(temporary_path()),
      older_(newest_file.load()) {
  newest_file = this;
  for (int const number : ending_signals) {
    if (std::signal(number, remove_all) == SIG_IGN) std::signal(number, SIG_IGN);  // as under nohup
  }
}

output_file::~output_file() {
  std::atomic<output_file*>* link = &newest_file;
  while (*link != this) link = &link->load()->older_;
  *link = older_.load();
}

void output_file::remove_all(int signal_number) {
  for (output_file const* file = newest_file; file != nullptr; file = file->older_) {
    if (!file->unfinished_.empty()) platform::remove_file(file->unfinished_.c_str());
  }
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void require_other_file(std::string const& output, std::string const& input) {
  std::error_code ignored;
  std::string const file = archive_folder::file_of(input);
  if (std::filesystem::is_regular_file(file, ignored) &&
      std::filesystem::equivalent(file, output, ignored)) {
    throw std::invalid_argument(output + ": this is an input; choose another name for the output");
  }
}

}  // namespace tracelet::analysis
