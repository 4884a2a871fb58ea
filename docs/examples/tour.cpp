// Every public name of the tracer, as the manual shows it.

#include <boost/hana/define_struct.hpp>
#include <cstdio>
#include <mutex>
#include <regex>
#include <string>
#include <thread>
#include <tracelet/tracelet.hpp>
#include <vector>

using namespace tracelet;

// Choosing policies.

using everyday = tracer<>;
using in_memory = tracer<storage::growing<>>;
using flight_recorder = tracer<storage::ring<>, output::on_demand<output::json<>>>;
using crash_proof = tracer<storage::mapped<>, output::perfetto<"server-{pid}.pftrace">>;
using long_run = tracer<storage::streaming<>, output::binary<"run.tracelet">>;
using profiler = tracer<storage::totals<>, output::summary<>>;
using no_heap = tracer<storage::fixed<65536>, filter::all, output::on_demand<output::binary<>>>;
using built_in = tracer<filter::runtime<false>>;

using trace =
    tracer<filter::all_of<filter::runtime<true, std::regex>, filter::min_level<level::info>>>;
using gpu = category<trace, "gpu">;
using chatter = category<trace, "chatter", level::debug>;  // compiles to nothing

using the_rest =
    tracer<tag<"tour">, clock::manual, storage::streaming<65536, when_full::wait>,
           filter::any_of<filter::categories<"vital">,
                          filter::none_of<filter::min_level<level::important>>>,
           output::tee<output::null, output::longer_than<1000, output::binary<"rest.tracelet">>>>;

static_assert(!chatter::enabled);
static_assert(!null_tracer::enabled);
static_assert(!tracer<storage::null>::enabled);
static_assert(!tracer<filter::null>::enabled);
static_assert(storage_policy<storage::journal<1 << 20>> && filter_policy<filter::all>);
static_assert(output_policy<output::json<>> && clock_policy<clock::fast> &&
              clock_policy<clock::steady>);
static_assert(when_full::drop != when_full::wait && sizeof TRACELET_VERSION > 1);

// Arguments.

struct window {
  BOOST_HANA_DEFINE_STRUCT(window, (int, width), (int, height));
};

struct device {
  std::string name;
  int index;
};

template <>
struct tracelet::arg_traits<device> {
  static auto convert(device const& d) {
    return fields(arg<"name">(d.name), arg<"index">(d.index));
  }
};

void serve(std::string const& route, std::vector<float> const& input) {
  TRACELET_FUNCTION(trace, arg<"window">(window{3, 3}), arg<"device">(device{"npu", 0}));
  TRACELET_SCOPE_DYNAMIC(trace, route, flow_out(7));

  TRACELET_SPAN(phase, trace, "parse");
  TRACELET_ANNOTATE(phase, arg<"bytes">(input.size()));
  TRACELET_NEXT(phase, "compute");
  phase.end();

  TRACELET_ASYNC(request, trace, "request");
  std::thread([request = std::move(request)]() mutable {
    TRACELET_THREAD_NAME(trace, "replier");
    TRACELET_SCOPE(trace, "reply", flow_in(7));
    request.end();
  }).join();

  TRACELET_SPAN(whole, trace, "whole");
  span_context const context = whole.context();
  TRACELET_SCOPE(trace, "part", part_of(context));

  TRACELET_INSTANT(trace, "done");
  TRACELET_COUNTER(trace, "queue", 0);
  TRACELET_ALLOC(trace, "arena", 64);
  TRACELET_FREE(trace, "arena", 64);
}

void run_layer(int layer, float const* output, std::uint64_t device_now) {
  TRACELET_SCOPE_DYNAMIC(trace, with_id("conv", layer));
  TRACELET_VALUE(trace, with_id("conv", layer), tensor(output, {2, 3}));

  track<gpu> stream("GPU 0", device_now, 1e9);
  TRACELET_TRACK_SPAN(stream, "conv kernel", device_now + 100, device_now + 900);
  stream.synchronize(device_now + 1000);

  name const relu = trace::intern(std::string("relu"));
  TRACELET_SPAN_DYNAMIC(op, trace, relu);
  op.end();

  for (dtype const type :
       {dtype::f64, dtype::f32, dtype::f16, dtype::bf16, dtype::i8, dtype::i16, dtype::i32,
        dtype::i64, dtype::u8, dtype::u16, dtype::u32, dtype::u64, dtype::boolean}) {
    TRACELET_VALUE(trace, "view", tensor(output, type, {2}, {0}));
  }
}

// Events, as an output sees them.

struct counting_output {
  static inline std::uint64_t sum = 0;

  static void write(event const& e) {
    sum += e.pid + e.tid + e.id + e.name_id + e.depth + e.name.size() + e.category.size();
    sum += static_cast<std::uint64_t>(e.time_ns + e.duration_ns) + (e.announced ? 1 : 0);
    for (field const& f : e.args) {
      sum += f.key.size() + f.text.size() + f.bits;
      if (f.is_number() && !f.is_real())
        TRACELET_CHECK(f.as_real() == static_cast<double>(f.as_integer()));
    }
  }
  static void finish(trace_info const& info) {
    TRACELET_CHECK(info.base_time_ns > 0 && info.clock_cost_ns > 0 &&
                   info.clock_resolution_ns >= 0);
    TRACELET_CHECK(info.dropped_events + info.overwritten_events == 0 && !info.truncated);
    TRACELET_CHECK(info.rank >= -1 && !info.details.empty());
  }
};

[[maybe_unused]] constexpr event_kind event_kinds[] = {
    event_kind::span,          event_kind::begin,        event_kind::async_span,
    event_kind::async_instant, event_kind::instant,      event_kind::counter,
    event_kind::flow_start,    event_kind::flow_step,    event_kind::flow_end,
    event_kind::thread_name,   event_kind::process_name, event_kind::tensor_data};
[[maybe_unused]] constexpr event_scope event_scopes[] = {event{}.scope, event_scope::thread,
                                                         event_scope::process, event_scope::global,
                                                         event_scope::next_span};
[[maybe_unused]] constexpr field_kind field_kinds[] = {field{}.kind,
                                                       field_kind::null,
                                                       field_kind::boolean,
                                                       field_kind::integer,
                                                       field_kind::unsigned_integer,
                                                       field_kind::real,
                                                       field_kind::real32,
                                                       field_kind::pointer,
                                                       field_kind::text,
                                                       field_kind::object,
                                                       field_kind::array,
                                                       field_kind::close,
                                                       field_kind::flow_out,
                                                       field_kind::flow_in};

// The calls.

void steer() {
  trace::set_output(trace_file_name("resnet", 0));
  trace::set_metadata("model", "resnet-50");
  trace::on_file([](std::string const& path) { std::printf("upload %s\n", path.c_str()); });

  if (status const result = trace::set_filter("conv*,gpu,-re:.*_debug,id:10..20"); !result) {
    std::printf("%d: %s\n", result.code(), result.message().c_str());
  }

  TRACELET_CHECK(trace::set_filter("") && trace::set_schedule("") && trace::reserve(1 << 20));
  for (auto const wanted : {tensor_detail::shape, tensor_detail::statistics})
    trace::set_tensor_detail(wanted);
  trace::set_tensor_detail(tensor_detail::data, 1 << 20);
  trace::stop();
  trace::start();
  trace::step();
  TRACELET_CHECK(trace::recording());
}

void dump_without_a_file() {
  struct uart final : byte_sink {
    bool write(std::string_view bytes) override {
      sent += bytes.size();
      return true;
    }
    std::size_t sent = 0;
  } port;
  TRACELET_INSTANT(no_heap, "boot");
  TRACELET_CHECK(no_heap::dump(port) && port.sent > 0);
}

void read_totals() {
  { TRACELET_SCOPE(profiler, "tick"); }
  for (span_totals const& row : profiler::totals()) {
    TRACELET_CHECK(row.name == "tick" && row.calls == 1 && !row.async &&
                   row.total_ns == row.self_ns);
    TRACELET_CHECK(row.min_ns == row.max_ns && row.mean_ns == row.p50_ns &&
                   row.p90_ns == row.p99_ns);
  }
  TRACELET_CHECK(profiler::reset_totals().size() == 1);
}

void feed_a_track() {
  std::uint32_t const launcher = trace::thread_id();
  track<trace> calls(on_thread{launcher}, 5000);
  flush_hook const deliver(trace{}, [&] {
    TRACELET_TRACK_SPAN(calls, "launch", 5000, 5100);
    trace::report_dropped(0);
  });
}

void find_causes() {
  traced_mutex<trace, "cache", std::mutex> cache;
  TRACELET_SCOPE(trace, "token", usage());
  std::scoped_lock const held(cache);
}

void check_shape(std::vector<int> const& shape) {
  TRACELET_CHECK(shape.size() == 4, "expected 4 dimensions, got ", shape);
}

int main() {
  steer();
  float const output[6] = {1, 2, 3, 4, 5, 6};
  serve("/predict", {1, 2});
  run_layer(12, output, 5000);
  dump_without_a_file();
  read_totals();
  feed_a_track();
  find_causes();

  overhead const cost = everyday::measure();
  std::printf("%.1f ns on, %.1f ns off\n", cost.span_ns, cost.span_off_ns);
  TRACELET_CHECK(cost.clock_cost_ns > 0 && cost.clock_resolution_ns > 0);

  using counted = tracer<counting_output>;
  TRACELET_COUNTER(counted, "n", 1);
  TRACELET_CHECK(counted::shutdown() && counting_output::sum > 0);

  trace::handle_signals();

  clock::manual::set(0);
  clock::manual::advance(1);
  TRACELET_SCOPE(the_rest, "span");
  TRACELET_SCOPE(crash_proof, "span");
  in_memory::clear();
  TRACELET_SCOPE(long_run, "span");
  TRACELET_SCOPE(built_in, "span");
  TRACELET_CHECK(flight_recorder::dump() && trace::dump("snapshot.json") && trace::shutdown());

  try {
    check_shape({1, 2});
  } catch (check_error const& error) {
    return error.code() != 0 && error.line() != 0 ? 0 : 1;
  }
  return 1;
}
