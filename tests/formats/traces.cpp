#include "traces.hpp"

#include <array>
#include <cmath>
#include <random>

namespace formats {

void thread_script::write(event e) const {
  e.pid = pid_;
  e.tid = tid_;
  sink_->write(e);
}

void thread_script::begin(event e) {
  e.kind = event_kind::begin;
  e.depth = static_cast<std::uint32_t>(open_.size());
  open_.emplace_back(e);
  write(e);
}

void thread_script::begin(std::string_view name, std::int64_t time_ns,
                          std::vector<field> const& args) {
  begin({.name = name, .time_ns = time_ns, .args = args});
}

void thread_script::end(std::int64_t time_ns, std::vector<field> const& more_args,
                        std::size_t outer) {
  auto const span = open_.end() - 1 - static_cast<std::ptrdiff_t>(outer);
  event e = span->view();
  std::vector<field> args(e.args.begin(), e.args.end());
  args.insert(args.end(), more_args.begin(), more_args.end());
  e.args = args;
  e.kind = event_kind::span;
  e.announced = true;
  e.depth = static_cast<std::uint32_t>(span - open_.begin());
  e.duration_ns = time_ns - e.time_ns;
  write(e);
  open_.erase(span);
}

void thread_script::span(std::string_view name, std::int64_t from_ns, std::int64_t to_ns,
                         std::vector<field> const& args) const {
  write({.kind = event_kind::span,
         .name = name,
         .time_ns = from_ns,
         .duration_ns = to_ns - from_ns,
         .args = args});
}

namespace {

field float_field(std::string_view key, float value) {
  return {field_kind::real32, key, std::bit_cast<std::uint64_t>(double{value})};
}

std::vector<field> every_value() {
  return {{field_kind::null, "nothing"},
          {field_kind::boolean, "yes", 1},
          integer_field("least", INT64_MIN + 1),
          {field_kind::unsigned_integer, "many", INT64_MAX},
          real_field("half", 0.5),
          real_field("endless", HUGE_VAL),
          float_field("tenth", 0.1F),
          {field_kind::pointer, "address", 0xBEEF},
          text_field("words", "caf\xC3\xA9 \"\xFF\""),
          {field_kind::object, "tensor"},
          {field_kind::array, "shape"},
          integer_field("", 2),
          integer_field("", 3),
          {field_kind::close},
          {field_kind::array, "none"},
          {field_kind::close},
          {field_kind::close}};
}

void play_sample_host(thread_script& main) {
  std::array const load{integer_field("used", -3), float_field("share", 0.3F)};
  std::array const bytes{text_field("", std::string_view("\0\1\2\xFF", 4))};
  std::vector<field> const values = every_value();
  main.write({.kind = event_kind::process_name, .name = "first name"});
  main.write({.kind = event_kind::thread_name, .name = "starting"});
  main.begin({.name_id = 1, .name = "frame", .category = "engine", .time_ns = 1000});
  main.begin({.name_id = 2, .name = "load", .time_ns = 1000, .args = values});
  main.write({.name = "hit", .time_ns = 2000, .args = load});
  main.end(3000, {integer_field("result", 7), {field_kind::flow_out, "", 1}});
  main.begin("bad \xC3 name", 4000, {{field_kind::flow_out, "", 2}});
  main.end(5000);
  main.write({.kind = event_kind::counter, .name = "memory", .time_ns = 5000, .args = load});
  main.write({.scope = event_scope::process, .name = "paused", .time_ns = 6000});
  main.write({.scope = event_scope::global, .name = "vsync", .time_ns = 6000});
  main.write({.kind = event_kind::flow_start, .name = "launch", .time_ns = 4500, .id = 1});
  main.write({.kind = event_kind::flow_start, .name = "wake", .time_ns = 4500, .id = 1});
  main.write({.kind = event_kind::tensor_data, .id = 5, .args = bytes});
  main.end(9000);
  for (std::uint32_t id = 1; id <= 2; ++id) {
    main.write({.kind = event_kind::async_span,
                .name = "request",
                .time_ns = 1000 * id,
                .duration_ns = 7000 + 1000 * id,
                .id = id});
  }
  main.write({.kind = event_kind::async_instant, .name = "retry", .time_ns = 3000, .id = 3});
  main.write({.kind = event_kind::thread_name, .name = "main"});
  main.write({.kind = event_kind::process_name, .name = "sample"});
}

void play_sample_device(thread_script const& device) {
  device.write({.kind = event_kind::thread_name, .name = "device"});
  device.span("copy", 2000, 3000, {{field_kind::flow_in, "", 1}, {field_kind::flow_out, "", 1}});
  device.span("kernel", 8000, 12000, {{field_kind::flow_in, "", 1}});
  device.span("tile", 8000, 9000);
  device.write({.kind = event_kind::flow_step, .name = "launch", .time_ns = 8000, .id = 1});
  device.write({.kind = event_kind::flow_end,
                .scope = event_scope::next_span,
                .name = "wake",
                .time_ns = 13000,
                .id = 1});
  device.span("reduce", 14000, 15000, {{field_kind::flow_in, "", 2}});
  device.write({.kind = event_kind::flow_end, .name = "launch", .time_ns = 14000, .id = 1});
}

/// The generator's own output, since the standard's distributions differ between libraries.
class dice {
 public:
  explicit dice(unsigned seed) : engine_(seed) {}
  std::uint32_t below(std::uint32_t limit) { return static_cast<std::uint32_t>(engine_() % limit); }
  /// Up to `bits` bits, with all lengths equally likely.
  std::uint64_t wide(std::uint32_t bits = 64) { return engine_() >> (63 - below(bits)); }

 private:
  std::mt19937_64 engine_;
};

std::vector<field> random_args(dice& roll, bool viewable, std::string_view key) {
  static std::string const filler = "\xE2\x82 \xF0\x9F\x99\x82" + std::string(40000, 'x');
  std::string_view const text = std::string_view(filler).substr(0, roll.wide(viewable ? 8 : 16));
  std::uint64_t const bits = roll.wide(viewable ? 62 : 64);
  switch (roll.below(12)) {
    case 0: return {text_field(key, text)};
    case 1: return {{field_kind::integer, key, roll.below(2) == 0 ? bits : ~bits}};
    case 2: return {{field_kind::unsigned_integer, key, bits}};
    case 3:
      return {viewable ? real_field(key, roll.below(99) + 0.25)
                       : field{field_kind::real, key, bits}};
    case 4: return {float_field(key, static_cast<float>(roll.below(9999)) / 7)};
    case 5: {
      std::vector<field> group = every_value();
      group.insert(group.begin(), {field_kind::object, key});
      group.push_back({field_kind::close});
      return group;
    }
    case 6:
      if (!viewable) return {{field_kind::flow_out, key, bits}, {field_kind::flow_in, text, ~bits}};
      return {};
    default: return {};
  }
}

}  // namespace

void play_sample(event_sink& sink) {
  std::array const details{text_field("program", "sample"), field{field_kind::array, "sites"},
                           text_field("", "main.cpp"), field{field_kind::close}};
  trace_info info{.base_time_ns = 1'700'000'000'123'456'789, .rank = 3};
  sink.start(info);
  thread_script main(sink, 10, 11);
  thread_script device(sink, 10, 12);
  play_sample_host(main);
  sink.flush(info);
  play_sample_device(device);
  info.overwritten_events = 4;
  info.clock_cost_ns = 9.5;
  info.clock_resolution_ns = 0.25;
  info.details = details;
  sink.finish(info);
}

void play_random(event_sink& sink, random_trace const& shape) {
  dice roll(shape.seed);
  std::vector<thread_script> threads;
  for (std::uint32_t i = 1; i <= 5; ++i) {
    threads.emplace_back(sink, 100 + i % 2, shape.viewable ? i : UINT32_MAX - i);
  }
  sink.start({});
  std::int64_t now = shape.viewable ? 0 : -5000;
  for (int step = 0; step < shape.steps; ++step) {
    thread_script& thread = threads[roll.below(5)];
    // Perfetto 47 reads only whole microseconds exactly from JSON.
    now += static_cast<std::int64_t>(shape.viewable ? 1000 + 1000 * roll.wide(10) : roll.wide(40));
    std::uint32_t const site = roll.below(40);
    std::string const name = "name" + std::to_string(site);
    std::vector<field> const args = random_args(roll, shape.viewable, "given");
    event e{.name_id = site % 2 == 0 ? site : 0,
            .name = name,
            .category = site % 3 == 0 ? "" : "category",
            .time_ns = now,
            .args = args};
    std::uint32_t const choice = roll.below(10);
    auto const open = static_cast<std::uint32_t>(thread.open_count());
    if (choice < 4) {
      thread.begin(e);
    } else if (choice < 8 && open != 0) {
      bool const early = !shape.viewable && choice == 4;
      thread.end(now, random_args(roll, shape.viewable, "result"), early ? roll.below(open) : 0);
    } else if (shape.viewable) {
      e.kind = choice == 9 ? event_kind::instant : event_kind::async_span;
      if (choice != 9) e.duration_ns = 1000 + 1000 * static_cast<std::int64_t>(roll.wide(16));
      e.id = static_cast<std::uint64_t>(step);
      thread.write(e);
    } else {
      e.kind = static_cast<event_kind>(roll.below(11));
      if (e.kind == event_kind::begin) e.kind = event_kind::span;
      e.scope = static_cast<event_scope>(roll.below(2) * roll.below(4));
      e.time_ns -= static_cast<std::int64_t>(roll.wide(60));
      e.duration_ns = static_cast<std::int64_t>(roll.wide(60));
      e.id = roll.below(2) * roll.wide();
      thread.write(e);
    }
    if (roll.below(50) == 0) sink.flush({});
  }
  for (thread_script& thread : threads) {
    while (thread.open_count() != 0) thread.end(now += 1000);
  }
  sink.finish(
      {.dropped_events = shape.viewable ? 0 : roll.wide(), .truncated = shape.seed % 2 == 0});
}

void play_plain_spans(event_sink& sink, int count) {
  dice roll(1);
  std::vector<std::string> names(301);
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = "engine::operation_" + std::to_string(i);
  }
  std::vector<thread_script> threads;
  for (std::uint32_t i = 0; i < 8; ++i) threads.emplace_back(sink, 654321, 654322 + i);
  std::array<std::int64_t, 8> clocks{};
  sink.start({});
  for (int made = 0; made < count;) {
    std::uint32_t const turn = roll.below(8);
    thread_script& thread = threads[turn];
    for (int const last = made + 200; made < last || thread.open_count() != 0;) {
      std::int64_t const now = clocks[turn] += 20 + roll.below(5000);
      std::uint32_t const site = 1 + roll.below(300);
      if (made < last && roll.below(6) >= thread.open_count()) {
        thread.begin({.name_id = site, .name = names[site], .category = "cpu", .time_ns = now});
        ++made;
      } else {
        thread.end(now);
      }
    }
  }
  sink.finish({});
}

void play_endless_requests(event_sink& sink, std::uint32_t count) {
  sink.start({});
  thread_script main(sink, 1, 1);
  main.begin("serve", 0);
  for (std::uint32_t i = 0; i < count; ++i) {
    std::string const name = "request " + std::to_string(i) + std::string(200, '.');
    std::int64_t const now = 1000 * std::int64_t{i};
    thread_script worker(sink, 1, 2 + i);
    worker.begin(name, now, {integer_field(name, i)});
    main.begin("accept", now);
    main.end(now + 1);
    worker.end(now + 2);
    if (i % 1000 == 0) sink.flush({.dropped_events = i});
  }
  main.end(1000 * std::int64_t{count});
  sink.finish({});
}

}  // namespace formats
