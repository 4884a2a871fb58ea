#pragma once

#include <cstdint>
#include <string>
#include <tracelet/base/buffer.hpp>
#include <tracelet/event/event_sink.hpp>
#include <vector>

#include "support.hpp"

namespace formats {

/// Plays a thread's scopes into a sink, as the recorder would.
class thread_script {
 public:
  thread_script(event_sink& sink, std::uint32_t pid, std::uint32_t tid)
      : sink_(&sink), pid_(pid), tid_(tid) {}

  /// Fills in the thread.
  void write(event e) const;
  void begin(event e);
  void begin(std::string_view name, std::int64_t time_ns, std::vector<field> const& args = {});
  /// `outer` counts from the innermost open span.
  void end(std::int64_t time_ns, std::vector<field> const& more_args = {}, std::size_t outer = 0);
  /// A span that no `begin` announced.
  void span(std::string_view name, std::int64_t from_ns, std::int64_t to_ns,
            std::vector<field> const& args = {}) const;
  std::size_t open_count() const { return open_.size(); }

 private:
  event_sink* sink_;
  std::uint32_t pid_, tid_;
  std::vector<stored_event> open_;
};

/// A short trace with every kind of event and field. The fixtures hold it, so it must not change.
void play_sample(event_sink& sink);

struct random_trace {
  unsigned seed = 1;
  int steps = 500;
  /// Only what JSON and Perfetto's format show alike: no ties, early ends or extreme values.
  bool viewable = false;
};
void play_random(event_sink& sink, random_trace const& shape);

/// Spans without arguments on 8 threads: 300 names, and up to 5 µs between any two readings.
void play_plain_spans(event_sink& sink, int count);

/// What a server does for hours: each request has a name and a thread of its own.
void play_endless_requests(event_sink& sink, std::uint32_t count);

template <std::derived_from<event_sink> Writer>
std::string write_with(std::invocable<event_sink&> auto const& play) {
  string_sink out;
  scratch memory;
  Writer writer(out, memory);
  play(writer);
  return out.bytes;
}

/// Whether `play` can be written with this much scratch memory, none of which is used twice.
template <std::derived_from<event_sink> Writer>
bool fits_in(std::size_t bytes, std::invocable<event_sink&> auto const& play, auto... options) {
  struct discard final : byte_sink {
    bool write(std::string_view /*bytes*/) override { return true; }
  } out;
  std::vector<std::byte> area(bytes);
  scratch memory(area);
  Writer writer(out, memory, options...);
  play(writer);
  return !memory.exhausted();
}

}  // namespace formats
