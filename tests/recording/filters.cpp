#include <atomic>
#include <barrier>
#include <regex>

#include "support.hpp"

namespace test {
namespace {

using matching = timed_with<filter::runtime<true, std::regex>>;

template <class... Policies>
constexpr bool is_null = !tracer<Policies...>::enabled;

static_assert(is_null<storage::null>);
static_assert(is_null<filter::null>);
static_assert(is_null<output::null>);
static_assert(is_null<filter::all_of<filter::null, filter::all>>);
static_assert(is_null<output::tee<output::null>>);
static_assert(is_null<output::on_demand<output::null>>);
static_assert(!is_null<output::tee<output::null, output::json<>>>);
static_assert(!is_null<filter::any_of<filter::null, filter::all>>);

using chosen = tracer<filter::all_of<filter::categories<"a", "b">, filter::min_level<level::info>>>;
static_assert(category<chosen, "a">::enabled);
static_assert(category<chosen, "b", level::important>::enabled);
static_assert(!category<chosen, "c">::enabled);
static_assert(!category<chosen, "a", level::debug>::enabled);
static_assert(category<category<chosen, "c">, "a">::enabled);
static_assert(!category<tracer<filter::none_of<filter::categories<"a">>>, "a">::enabled);
static_assert(category<tracer<filter::none_of<filter::categories<"a">>>, "b">::enabled);

void record_some() {
  using gpu = category<matching, "gpu">;
  TRACELET_SCOPE(matching, "conv1");
  TRACELET_SCOPE(matching, "conv_debug");
  TRACELET_SCOPE(gpu, "copy");
  TRACELET_INSTANT(matching, "é[0]");
  TRACELET_SCOPE_DYNAMIC(matching, std::string("conv22"));
  for (int layer : {9, 10, 19, 20}) {
    TRACELET_SCOPE_DYNAMIC(matching, with_id("L" + std::to_string(layer), layer));
  }
}

std::string passed(std::string const& patterns) {
  outcome const result = run(record_some, {{"TRACELET_FILTER", patterns}});
  std::string names = result.lines_with("TRACELET_FILTER is ignored") == 1 ? "ignored:" : "";
  for (std::string const& name : trace_file().names()) names += name + " ";
  return names;
}

TEST_CASE("globs match a whole name or a whole category, and exclusions win") {
  CHECK(passed("conv*,gpu,-conv_debug") == "conv1 conv22 copy ");
  CHECK(passed(" -conv* ,, -L*\r\n") == "copy é[0] ");
  CHECK(passed("conv?,onv1,co") == "conv1 ");
  CHECK(passed("*o*2,L[!2]*9,?\\[[0-3,]]") == "L19 conv22 é[0] ");
}

TEST_CASE("expressions and ranges are halves, and one that is not set has no effect") {
  CHECK(passed(R"(re:conv\d{1,2},re:cop)") == "conv1 conv22 ");
  CHECK(passed("-re:(conv|L).*") == "copy é[0] ");
  CHECK(passed("id:10..20") == "L10 L19 conv1 conv22 conv_debug copy é[0] ");
  CHECK(passed("L*,id:10..,-id:19") == "L10 L20 ");
}

TEST_CASE("a bad pattern is named, and leaves the old filter in force") {
  CHECK(passed("conv1,id:5..5").starts_with("ignored:L10 L19 L20 L9 conv1"));
  run([] {
    EXPECT(matching::set_filter("copy"));
    for (char const* const bad : {"re:(", "id:9..3", "id:x", "id:1.5", "a[", "-", "b\\"}) {
      status const result = matching::set_filter(std::string("conv1,") + bad);
      EXPECT(!result && result.code() == EINVAL && result.message().find(bad) != std::string::npos);
    }
    EXPECT(timed::set_filter("re:a").message().find("std::regex") != std::string::npos);
    record_some();
  });
  CHECK(trace_file().names() == lines{"copy"});
}

TEST_CASE("a filtered event's arguments are not evaluated, and its children still nest") {
  run([] {
    int names = 0;
    int arguments = 0;
    for (char const* const patterns : {"-middle", "", "-middle"}) {
      EXPECT(timed::set_filter(patterns));
      TRACELET_SCOPE(timed, "middle", arg<"n">(++arguments));
      TRACELET_SCOPE_DYNAMIC(timed, (++names, "middle"), arg<"n">(++arguments));
      TRACELET_SCOPE(timed, "inner");
      pass(1);
    }
    EXPECT(names == 3 && arguments == 2);
  });
  CHECK(trace_file().timeline() == lines{"inner 0+1", "inner 1+1", "inner 2+1",
                                         R"(middle 1+1 {"n":1})", R"(middle 1+1 {"n":2})"});
}

TEST_CASE("the filter may change while threads record") {
  run([] {
    std::atomic<int> recorders = 2;
    EXPECT(plain::set_filter("-never"));
    in_threads(3, [&](int i) {
      for (int n = 0; i == 2 && recorders != 0; ++n) {
        EXPECT(plain::set_filter(n % 2 == 0 ? "-never,-often" : "work,often"));
      }
      for (int n = 0; i != 2 && n < 5000; ++n) {
        TRACELET_SCOPE(plain, "often");
        TRACELET_SCOPE_DYNAMIC(plain, "never");
        record_numbered<plain>(1, n);
      }
      if (i != 2) --recorders;
    });
  });
  trace_file const file;
  CHECK(file.named("work").size() == 10'000);
  CHECK(file.named("never").empty());
  CHECK(file.nests());
}

TEST_CASE(
    "TRACELET overrides how the switch starts, and a run that never recorded leaves no file") {
  using off = tracer<filter::runtime<false>>;
  auto const starts_off = [] {
    TRACELET_THREAD_NAME(off, "main");
    TRACELET_SCOPE(off, "span");
  };
  CHECK(run(starts_off).errors.empty());
  CHECK(files().empty());
  run(starts_off, {{"TRACELET", " On\r"}});
  CHECK(trace_file().names() == lines{"span"});
  run([] { record_numbered<plain>(1); }, {{"TRACELET", "off"}});
  CHECK(files().empty());
  outcome const result = run([] { record_numbered<plain>(3); }, {{"TRACELET", "\x1b[2J"}});
  CHECK(result.lines_with("TRACELET=\\x1b[2J") == 1);
  CHECK(trace_file().items.size() == 3);
}

TEST_CASE("any_of keeps a category on while the switch is off") {
  using mixed = tracer<filter::any_of<filter::categories<"vital">, filter::runtime<false>>>;
  run([] {
    using vital = category<mixed, "vital">;
    TRACELET_SCOPE(vital, "a");
    TRACELET_SCOPE_DYNAMIC(vital, "b");
    TRACELET_SCOPE(mixed, "unseen");
    mixed::start();
    TRACELET_SCOPE(mixed, "c");
  });
  CHECK(trace_file().names() == lines{"a", "b", "c"});
}

template <class T>
void train() {
  for (int step = 0; step < 14; ++step) {
    record_numbered<T>(1, step);
    T::step();
  }
}

std::string steps_in(std::string const& path) {
  std::string steps;
  for (item const& i : trace_file(path).items) {
    steps += i.name == "step" ? "|" : std::to_string(i.number("i"));
  }
  return steps;
}

TEST_CASE_TEMPLATE("a schedule writes one file for each active window", T, plain,
                   tracer<storage::ring<>>, tracer<storage::mapped<>>,
                   tracer<storage::streaming<>, output::binary<>>) {
  run(train<T>, {{"TRACELET_SCHEDULE", "skip=1, wait=1,warmup=1,active=2,repeat=2"}});
  REQUIRE(files() == lines{"out-n1.json", "out-n2.json"});
  CHECK(steps_in("out-n1.json") == "|3|4");
  CHECK(steps_in("out-n2.json") == "|7|8");

  run(train<T>, {{"TRACELET_SCHEDULE", "warmup=1,active=1,repeat=3"}});
  REQUIRE(files().size() == 3);
  CHECK(steps_in("out-n2.json") == "|3");

  run(train<T>, {{"TRACELET_SCHEDULE", "active=6"}, {"TRACELET_OUTPUT", "{n}.json"}});
  REQUIRE(files() == lines{"1.json", "2.json", "3.json"});
  CHECK(steps_in("2.json") == "|6|7|8|9|10|11");
  CHECK(steps_in("3.json") == "|12|13|");
}

TEST_CASE("a step that began while the switch was off is marked, once") {
  run([] {
    for (int step = 0; step < 5; ++step, plain::step()) {
      plain::start();
      record_numbered<plain>(1, step);
      if (step != 2) plain::stop();
    }
  });
  CHECK(steps_in("out.json") == "0|1|2|3|4");
  CHECK(trace_file().named("step").back().number("step") == 4);
}

TEST_CASE("windows give their memory back, and a span open across one is not repeated") {
  using small = tracer<storage::growing<16384>>;
  run([] {
    EXPECT(!small::set_schedule("active=0") && !small::set_schedule("active=1,often=2"));
    EXPECT(small::set_schedule("active=1,repeat=20"));
    TRACELET_SCOPE(small, "outer");
    for (int step = 0; step < 20; ++step, small::step()) record_numbered<small>(200);
  });
  CHECK(files().size() == 20);
  CHECK(trace_file("out-n1.json").only("outer").unfinished());
  CHECK(trace_file("out-n20.json").items.size() == 201);
  CHECK(trace_file("out-n20.json").dropped == 0);
}

TEST_CASE("threads that come and go, or stay, do not use up the storage over many windows") {
  using small = tracer<storage::growing<1 << 18>>;
  run(
      [] {
        std::barrier turn(71, []() noexcept { small::step(); });
        in_threads(71, [&](int i) {
          for (int step = 0; step < 40; ++step, turn.arrive_and_wait()) {
            if (i == 0) std::thread([] { record_numbered<small>(200); }).join();
            if (i != 0) record_numbered<small>(10);
          }
        });
      },
      {{"TRACELET_SCHEDULE", "active=1,repeat=40"}});
  CHECK(trace_file("out-n40.json").named("work").size() == 900);
}

TEST_CASE("an async span that is open at a window's end is in no later file") {
  run(
      [] {
        TRACELET_ASYNC(async, plain, "async");
        plain::step();
        plain::step();
      },
      {{"TRACELET_SCHEDULE", "active=1"}});
  CHECK(trace_file("out-n1.json").only("async").unfinished());
  CHECK(trace_file("out-n2.json").names() == lines{"step"});
  CHECK(trace_file("out-n3.json").names() == lines{"step"});
}

TEST_CASE("a schedule that never gets to its window says so") {
  CHECK(run(train<plain>, {{"TRACELET_SCHEDULE", "skip=99,active=1"}}).lines_with("schedule") == 1);
  CHECK(files().empty());
}

TEST_CASE("with only on_demand outputs, a window waits for a dump") {
  using asked = tracer<output::on_demand<output::json<>>>;
  run(
      [] {
        for (int step = 0; step < 5; ++step, asked::step()) record_numbered<asked>(1, step);
        EXPECT(asked::dump("out.json"));
      },
      {{"TRACELET_SCHEDULE", "wait=1,active=2,repeat=1"}});
  CHECK(trace_file().named("work").size() == 2);
}

TEST_CASE_TEMPLATE("settings take a null pointer or braces, and their status is a bool", T, plain,
                   null_tracer) {
  static_assert(!std::is_convertible_v<status, int>);
  run([] {
    char const* const unset = nullptr;
    bool const cleared = T::set_filter(unset);
    EXPECT(cleared && T::set_filter({}) && T::set_filter({"a,b", 1}) && T::set_schedule(unset));
    EXPECT(trace_file_name(unset, 1).starts_with("trace--rank1.json"));
  });
}

}  // namespace
}  // namespace test
