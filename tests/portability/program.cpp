// Records with every macro, storage and file output, and checks what comes out. It needs no test
// framework, so that each toolchain compiles one file. run.sh checks what it leaves at exit.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <thread>
#include <tracelet/tracelet.hpp>
#include <vector>

#if defined(__linux__)
#include <pthread.h>
#endif

#include "names.hpp"

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __LINE__)

namespace {

using namespace tracelet;

void expect(bool holds, char const* condition, int line) {
  if (holds) return;
  std::fprintf(stderr, "program.cpp:%d: failed: %s\n", line, condition);
  std::_Exit(1);
}

std::string contents(std::string const& path) {
  std::ifstream in(std::filesystem::path(std::u8string(path.begin(), path.end())),
                   std::ios::binary);
  std::ostringstream text;
  text << in.rdbuf();
  return text.str();
}

bool has(std::string const& text, char const* part) { return text.find(part) != std::string::npos; }

/// The last trace that a `tally` was given.
struct findings {
  std::map<std::string, int> counts;
  std::map<std::uint32_t, int> work_by_thread;
  std::int64_t sleep_ns = 0;
  std::uint64_t dropped = 0, overwritten = 0;
} found;

struct tally {
  void write(event const& e) {
    if (e.kind == event_kind::begin) return;
    ++so_far.counts[std::string(e.name.substr(0, e.name.find('<')))];
    if (e.name == "work") ++so_far.work_by_thread[e.tid];
    if (e.name == "sleep") so_far.sleep_ns = e.duration_ns;
  }
  void finish(trace_info const& info) {
    found = so_far;
    found.dropped = info.dropped_events;
    found.overwritten = info.overwritten_events;
  }
  findings so_far;
};

constexpr int thread_count = 3, spans_each = 2000, all_spans = thread_count * spans_each;

template <class T>
void work(int spans) {
  for (int i = 0; i < spans; ++i) {
    TRACELET_SCOPE(T, "work", arg<"i">(i));
  }
}

template <class T>
void work_on_threads() {
  std::vector<std::thread> threads(thread_count);
  for (std::thread& each : threads) each = std::thread(work<T>, spans_each);
  for (std::thread& each : threads) each.join();
}

template <class T>
void use_every_macro() {
  TRACELET_THREAD_NAME(T, "principal");
  TRACELET_FUNCTION(T, arg<"text">("größe"), arg<"real">(0.1), arg<"real32">(0.1F));
  TRACELET_SCOPE_DYNAMIC(T, std::string("dynamic"), flow_out(1));
  TRACELET_SPAN(phase, T, "first", flow_in(1));
  TRACELET_ANNOTATE(phase, arg<"list">(std::vector{-1, 2}));
  TRACELET_NEXT(phase, "sleep");
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  phase.end();
  TRACELET_ASYNC(request, T, "request");
  std::thread([moved = std::move(request)]() mutable { moved.end(); }).join();
  TRACELET_INSTANT(T, "moment");
  TRACELET_COUNTER(T, "depth", 2.5);
  TRACELET_ALLOC(T, "pool", 100);
  TRACELET_FREE(T, "pool", 40);
  float const elements[] = {1, 2, 3, 4, 5, 6};
  TRACELET_VALUE(T, "weights", tensor(elements, {2, 3}));
  track<T> const device("device", 1000);
  TRACELET_TRACK_SPAN(device, "kernel", 1100, 1300);
}

void check_macros_and_files() {
  using trace = tracer<output::tee<output::json<>, output::perfetto<>, output::binary<>, tally>>;
  trace::set_output("größe/追跡.json");
  auto const began = std::chrono::steady_clock::now();
  use_every_macro<trace>();
  std::chrono::nanoseconds const passed = std::chrono::steady_clock::now() - began;
  use_every_macro<null_tracer>();
  work_on_threads<trace>();
  for (int i = 0; i < 2; ++i) EXPECT(trace::dump("replaced.json").code() == 0);
  EXPECT(trace::dump("replaced.json/below.json").code() != 0);
  EXPECT(trace::shutdown().code() == 0);

  std::string const json = contents("größe/追跡.json");
  std::string const perfetto = contents("größe/追跡.pftrace");
  std::string const binary = contents("größe/追跡.tracelet");
  for (char const* const name : {"principal", "use_every_macro", "dynamic", "first", "sleep",
                                 "request", "moment", "depth", "weights", "kernel"}) {
    expect(found.counts[name] == 1 && has(json, name) && has(perfetto, name) && has(binary, name),
           name, __LINE__);
  }
  EXPECT(found.counts["pool"] == 2 && found.counts["work"] == all_spans);
  EXPECT(has(json, R"("text":"größe","real":0.1,"real32":0.1)") && has(json, R"("list":[-1,2])"));
  EXPECT(!has(json, "\r") && has(contents("replaced.json"), "moment"));
  // The counter's ticks must have become true nanoseconds.
  EXPECT(found.sleep_ns > 10'000'000 && found.sleep_ns < 2 * passed.count());
}

void check_fixed() {
  using trace = tracer<storage::fixed<16384>, filter::all, clock::steady, tally>;
  work_on_threads<trace>();
  EXPECT(trace::shutdown().code() == 0);
  EXPECT(found.dropped != 0 && found.counts["work"] + static_cast<int>(found.dropped) == all_spans);
}

// Each thread holds a chunk, so this runs dry unless the ends of threads are noticed.
template <class Storage>
void check_ring() {
  using trace = tracer<Storage, output::tee<output::binary<"ring.tracelet">, tally>>;
  constexpr int short_threads = 300, spans = 100;
  for (int i = 0; i < short_threads; ++i) std::thread(work<trace>, spans).join();
  EXPECT(trace::shutdown().code() == 0);
  EXPECT(found.dropped == 0 && found.overwritten != 0);
  EXPECT(found.counts["work"] + static_cast<int>(found.overwritten) == short_threads * spans);
}

void check_streaming() {
  using trace = tracer<storage::streaming<65536, when_full::wait>,
                       output::tee<output::binary<"stream.tracelet">, tally>>;
  TRACELET_INSTANT(trace, "early");
  work_on_threads<trace>();
  EXPECT(trace::dump("copy.tracelet").code() == 0);
  EXPECT(has(contents("stream.tracelet"), "early") && has(contents("copy.tracelet"), "early"));
  EXPECT(trace::shutdown().code() == 0);
  EXPECT(found.dropped == 0 && found.counts["work"] == all_spans);
  // An id may be used again once its thread has ended.
  for (auto const& [id, spans] : found.work_by_thread) EXPECT(id != 0 && spans % spans_each == 0);
}

void check_totals() {
  using trace = tracer<storage::totals<>, output::summary<>>;
  work_on_threads<trace>();
  std::vector<span_totals> const rows = trace::totals();
  EXPECT(rows.size() == 1 && rows[0].name == "work" && rows[0].calls == all_spans);
}

void check_failure() {
  std::string message;
  try {
    TRACELET_CHECK(!message.empty(), "ratio ", 0.25);
  } catch (check_error const& error) {
    message = error.what();
  }
  EXPECT(has(message, "ratio 0.25"));
}

#if defined(__linux__) && !defined(__LP64__)
/// Makes any trace 2 GiB and 1 MiB long.
struct ballast {
  static constexpr std::string_view suffix = ".ballast";

  explicit ballast(byte_sink& to) : out(&to) {}

  static void write(event const& /*e*/) {}
  void finish(trace_info const& /*info*/) const {
    std::string const mebibyte(1 << 20, 'x');
    for (int i = 0; i < 2049; ++i) out->write(mebibyte);
  }

  byte_sink* out;
};

int write_large_file() {
  using trace = tracer<ballast>;
  trace::set_output("large.ballast");
  work<trace>(1);
  return trace::shutdown().code();
}
#endif

using kept = tracer<output::json<"exit/kept.json">>;
using streamed = tracer<storage::streaming<>, names>;

/// Constructed before any tracer is used, so destroyed after a plain `atexit` handler has run.
struct farewell {
  ~farewell() {
    TRACELET_INSTANT(kept, "static destructor");
    TRACELET_INSTANT(streamed, "static destructor");
  }
} const at_exit;

void leave_traces() {
  streamed::set_output("exit/streamed.names");
  struct thread_farewell {
    ~thread_farewell() { TRACELET_INSTANT(streamed, "thread destructor"); }
  };
  std::thread([] {
    [[maybe_unused]] thread_local thread_farewell const at_end;
    work<streamed>(1);
  }).join();
#if defined(__linux__)
  std::thread([] {
    ::pthread_setname_np(::pthread_self(), "christened");
    TRACELET_INSTANT(kept, "in a named thread");
  }).join();
#endif
  work_on_threads<kept>();
  work<streamed>(all_spans - 1);
}

}  // namespace

/// With the argument "leave", it only leaves traces to be written at exit. With "die", it then
/// ends without writing them.
int main(int argc, char** argv) {
#if defined(__linux__) && !defined(__LP64__)
  if (argc == 2 && std::string_view(argv[1]) == "large") return write_large_file();
#endif
  if (argc == 1) {
    check_macros_and_files();
    check_fixed();
    check_ring<storage::ring<65536>>();
#if defined(__linux__) && defined(__LP64__) && !defined(TRACELET_PORTABLE)
    check_ring<storage::mapped<65536>>();
#endif
    check_streaming();
    check_totals();
    check_failure();
  }
  leave_traces();
  if (argc == 2 && std::string_view(argv[1]) == "die") std::_Exit(0);
}
