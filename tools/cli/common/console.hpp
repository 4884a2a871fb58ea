#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <tracelet/analysis/trace_error.hpp>
#include <tracelet/output/byte_sink.hpp>

#include "common/subcommand.hpp"

namespace tracelet::cli {

/// Results go here, and nothing else.
byte_sink& standard_output();
/// Throws if the results could not be written, unless their reader has merely gone.
void finish_standard_output();
/// False if the results' reader has gone.
bool flush_standard_output();

/// The lines of standard output's terminal, or 0 if it is none that takes escapes.
std::size_t screen_height();

/// Puts `frame` in the place of the last one. Lines that are too long are cut.
void redraw_screen(std::string_view frame, bool is_first);

/// Whether standard output is a terminal, and the user has not asked for no colour.
bool wants_colour();

/// One line on stderr, in which users' text is harmless.
void print_note(std::string_view text);
/// A line for each note about the file at `path`.
void print_notes(std::string const& path, trace_notes const& notes);

/// While it lives, it takes this thread's notes, and hears of progress in place of a bar.
class console_listener {
 public:
  explicit console_listener(std::function<void()> progress);
  console_listener(console_listener const&) = delete;
  console_listener& operator=(console_listener const&) = delete;
  ~console_listener();

  trace_notes notes;
  std::function<void()> on_progress;

 private:
  console_listener* outer_;
};

/// Shows how far a long read has got, if stderr is a terminal, and erases itself at its end.
class progress_bar {
 public:
  /// `size` is 0 if unknown.
  explicit progress_bar(std::uint64_t size);
  progress_bar(progress_bar const&) = delete;
  progress_bar& operator=(progress_bar const&) = delete;
  ~progress_bar();

  void update(std::uint64_t done_size);

 private:
  std::uint64_t size_;
  bool enabled_;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace tracelet::cli
