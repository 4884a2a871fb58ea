// What the final write costs, from the records in memory to a finished file.

#include <sys/resource.h>

#include <filesystem>

#include "harness/loops.hpp"
#include "harness/meters.hpp"
#include "harness/table.hpp"
#include "harness/tally.hpp"

namespace {

using namespace bench;
namespace output = tracelet::output;

constexpr std::int64_t span_count = 3'000'000;

/// The count is on demand, so that it is no part of the timed write.
template <class Output>
using writing = tracelet::tracer<output::tee<Output, output::on_demand<counting>>>;

template <class T, span_loop Loop = empty_spans<T>>
figures write_to(char const* path) {
  T::set_output(path);
  Loop(span_count);

  double const floor_before = floor_ns();
  cpu_time const start = cpu_used(RUSAGE_SELF);
  tracelet::status const written = T::shutdown();
  cpu_time const end = cpu_used(RUSAGE_SELF);
  double const floor = (floor_before + floor_ns()) / 2;
  require(written);

  double const bytes = static_cast<double>(std::filesystem::file_size(written.path())) / span_count;
  std::filesystem::remove(written.path());
  require(T::dump("/dev/null"));
  double const user_ns = (end.user_ns - start.user_ns) / span_count;
  double const system_ns = (end.system_ns - start.system_ns) / span_count;
  return {user_ns / floor,
          system_ns / floor,
          1000 / (user_ns + system_ns),
          1000 * bytes / (user_ns + system_ns),
          bytes,
          static_cast<double>(counting::last.accounting_for(span_count).dropped)};
}

}  // namespace

int main(int argc, char** argv) {
  using json = writing<output::json<>>;
  using perfetto = writing<output::perfetto<>>;
  using binary = writing<output::binary<>>;
  return run({"Writing 3 million spans at exit",
              5,
              {{"User time, floors a span"},
               {"System time, floors a span"},
               {"Million spans a CPU second", 1},
               {"MB a CPU second", 0},
               {"File, B a span", 1},
               {"Dropped", 0, true}},
              {{"json", "JSON", [] { return write_to<json>("spans.json"); }, {3}},
               {"json_integers", "JSON, two integer arguments",
                [] { return write_to<json, two_integers<json>>("spans.json"); }},
#ifdef TRACELET_ZLIB
               {"json_gz", "JSON, compressed", [] { return write_to<json>("spans.json.gz"); }},
#endif
               {"perfetto", "Perfetto", [] { return write_to<perfetto>("spans.pftrace"); }},
               {"binary", "Binary", [] { return write_to<binary>("spans.tracelet"); }}}},
             argc, argv);
}
