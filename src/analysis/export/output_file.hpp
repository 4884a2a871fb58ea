#pragma once

#include <atomic>
#include <tracelet/io/file_sink.hpp>

#include "analysis/base/notes.hpp"

namespace tracelet::analysis {

/// A file that appears whole or not at all, and leaves nothing behind if a signal ends the command.
/// The handler is for the file systems where it needs a temporary name.
class output_file final : public file_sink {
 public:
  explicit output_file(std::string_view path, unsigned permissions = platform::usual_permissions);
  ~output_file() override;

 private:
  static void remove_all(int signal_number);

  std::string unfinished_;  // the base changes its own copy
  std::atomic<output_file*> older_ = nullptr;
};

inline void require_written(status const& result) {
  if (!result) throw trace_error(result.message());
}

/// Throws if `output` would replace `input`.
void require_other_file(std::string const& output, std::string const& input);

}  // namespace tracelet::analysis
