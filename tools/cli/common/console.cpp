#include "common/console.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <tracelet/platform/binary_mode.hpp>

#include "analysis/base/plain_text.hpp"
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

class progress_bar;

/// Several files may be read at once, and one of them has the line.
std::atomic<progress_bar const*> shown_bar = nullptr;

bool takes_escapes(std::FILE* stream) { return is_terminal(stream) && setting("TERM") != "dumb"; }

/// It erases itself at its end.
class progress_bar {
 public:
  explicit progress_bar(std::uint64_t size) noexcept : size_(size) {}
  progress_bar(progress_bar const&) = delete;
  progress_bar& operator=(progress_bar const&) = delete;

  ~progress_bar() {
    if (shown_bar != this) return;
    std::fputs("\r\x1b[K", stderr);
    shown_bar = nullptr;
  }

  void update(std::uint64_t done) {
    if (std::chrono::steady_clock::now() < next_) return;
    next_ = std::chrono::steady_clock::now() + 100ms;
    if (progress_bar const* other = nullptr;
        !shown_bar.compare_exchange_strong(other, this) && other != this)
      return;
    std::string line = fmt::format("\rreading {} MB", done / 1'000'000);
    if (size_ != 0) {
      std::uint64_t const percent = std::min(done, size_) * 100 / size_;
      line += fmt::format(" [{:.<30}] {}%", std::string(percent * 30 / 100, '#'), percent);
    }
    std::fputs((line + "\x1b[K").c_str(), stderr);
  }

 private:
  std::uint64_t size_;
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + 500ms;
};

}  // namespace

byte_sink& standard_output() { return the_stdout(); }

// A closed pipe normally ends the program by SIGPIPE. EPIPE is seen if the caller ignores that.
void finish_standard_output() {
  int error = the_stdout().error;
  if (error == 0 && std::fflush(stdout) != 0) error = errno;
  if (error != 0 && error != EPIPE) {
    throw trace_error(fmt::format("cannot write standard output: {}", std::strerror(error)));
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

void print_note(std::string_view text) {
  std::fprintf(stderr, "%stracelet: %s\n", shown_bar != nullptr ? "\r\x1b[K" : "",
               printable(text).c_str());
}

listener& console() {
  static struct : listener {
    void note(std::string_view text) override { print_note(text); }

    std::function<void(std::uint64_t)> progress(std::uint64_t size) override {
      if (!takes_escapes(stderr)) return {};
      return
          [bar = std::make_shared<progress_bar>(size)](std::uint64_t done) { bar->update(done); };
    }
  } printing;
  return printing;
}

}  // namespace tracelet::cli
