#include "common/console.hpp"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tracelet/platform/binary_mode.hpp>
#include <utility>

#include "common/plain_text.hpp"
#include "common/terminal.hpp"

namespace tracelet::cli {
namespace {

using namespace std::chrono_literals;

struct stdout_sink final : byte_sink {
  stdout_sink() noexcept { platform::use_binary_mode(stdout); }
  bool write(std::string_view bytes) override {
    if (error == 0 && !bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, stdout) != 1) {
      error = errno;
    }
    return error == 0;
  }
  int error = 0;
};

stdout_sink& the_stdout() {
  static stdout_sink sink;
  return sink;
}

std::string_view setting(char const* name) {
  char const* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Several files may be read at once, and one of them has the line.
std::atomic<progress_bar const*> shown_bar = nullptr;

thread_local console_listener* listener = nullptr;

bool takes_escapes(std::FILE* stream) { return is_terminal(stream) && setting("TERM") != "dumb"; }

}  // namespace

byte_sink& standard_output() { return the_stdout(); }

// A closed pipe normally ends the program by SIGPIPE. EPIPE is seen if the caller ignores that.
void finish_standard_output() {
  int error = the_stdout().error;
  if (error == 0 && std::fflush(stdout) != 0) error = errno;
  if (error != 0 && error != EPIPE) {
    throw trace_error(join({"cannot write standard output: ", std::strerror(error)}));
  }
}

bool flush_standard_output() {
  if (the_stdout().error == 0 && std::fflush(stdout) != 0) the_stdout().error = errno;
  return the_stdout().error == 0;
}

std::size_t screen_height() { return takes_escapes(stdout) ? terminal_height(stdout) : 0; }

// No mode stays changed between frames, so Ctrl-C leaves nothing to restore.
void redraw_screen(std::string_view frame, bool is_first) {
  std::string text = is_first ? "\x1b[2J\x1b[H\x1b[?7l" : "\x1b[H\x1b[?7l";
  for (char const c : frame)
    text += c == '\n' ? std::string_view("\x1b[K\n") : std::string_view(&c, 1);
  standard_output().write(text + "\x1b[J\x1b[?7h");
}

bool wants_colour() { return takes_escapes(stdout) && setting("NO_COLOR").empty(); }

console_listener::console_listener(std::function<void()> progress)
    : on_progress(std::move(progress)), outer_(std::exchange(listener, this)) {}

console_listener::~console_listener() { listener = outer_; }

void print_note(std::string_view text) {
  if (listener != nullptr) return listener->notes.push_back(printable(text));
  std::fprintf(stderr, "%stracelet: %s\n", shown_bar != nullptr ? "\r\x1b[K" : "",
               printable(text).c_str());
}

void print_notes(std::string const& path, trace_notes const& notes) {
  for (std::string const& note : notes) print_note(join({input_name(path), ": ", note}));
}

progress_bar::progress_bar(std::uint64_t size)
    : size_(size),
      enabled_(takes_escapes(stderr)),
      next_(std::chrono::steady_clock::now() + 500ms) {}

progress_bar::~progress_bar() {
  if (shown_bar != this) return;
  std::fputs("\r\x1b[K", stderr);
  shown_bar = nullptr;
}

void progress_bar::update(std::uint64_t done_size) {
  if (std::chrono::steady_clock::now() < next_) return;
  next_ = std::chrono::steady_clock::now() + 100ms;
  if (listener != nullptr) return listener->on_progress();
  if (!enabled_) return;
  if (progress_bar const* other = nullptr;
      !shown_bar.compare_exchange_strong(other, this) && other != this)
    return;
  std::string line = join({"\rreading ", decimal(done_size / 1'000'000), " MB"});
  if (size_ != 0) {
    constexpr std::uint64_t width = 30;
    std::uint64_t const percent = std::min(done_size, size_) * 100 / size_;
    std::string bar(percent * width / 100, '#');
    bar.resize(width, '.');
    line += join({" [", bar, "] ", decimal(percent), "%"});
  }
  std::fputs((line + "\x1b[K").c_str(), stderr);
}

}  // namespace tracelet::cli
