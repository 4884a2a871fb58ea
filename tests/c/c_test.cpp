#include <sys/wait.h>
#include <tracelet/tracelet.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <random>

#include "../recording/support.hpp"
#include "calls.h"

namespace test {

struct no_polls {
  static bool passes(std::string_view name, std::string_view /*category*/) noexcept {
    return name != "poll";
  }
};

// A ring, whose stack of open spans a stray end would ruin, and a filter of each kind.
using trace = timed_with<storage::ring<1 << 20>,
                         filter::all_of<filter::runtime<>, no_polls,
                                        filter::none_of<filter::categories<"compiled out">>>>;

}  // namespace test

TRACELET_DEFINE_C(test::trace);

namespace test {
namespace {

TEST_CASE("every call works from C99 and from C++11") {
  for (bool const is_c : {true, false}) {
    run([=] { EXPECT((is_c ? calls_from_c() : calls_from_cxx11()) == 17); }, no_output_setting);
    REQUIRE(files() == lines{"dump.json", "other.json"});
    trace_file const file("other.json");
    CHECK(file.timeline() ==
          lines{std::string(R"(constant 0+0 {"language":")") + (is_c ? "C" : "C++11") + "\"}",
                R"(counter 0+0 {"value":3})", "instant 0+0", "interned 0+0",
                R"(request 0+0 {"shape":[2,-3]})", R"(run-time 0+0 {"rows":-7,"scale":0.5})",
                "scope 0+0", R"(step 0+0 {"step":1})", R"(value 0+0 {"value":1.5})"});
    CHECK(file.only("constant").category == "graph");
    CHECK(file.only("run-time").category == "op");
    CHECK(file.only("request").category == "net");
    CHECK(file.only("request").phase == 'b');
    CHECK(file.only("counter").phase == 'C');
    CHECK(file.thread_names.at(file.only("scope").tid) == "worker");
    CHECK(file.other.at("metadata") == R"({"model":"tiny"})");
    CHECK(file.other.at("sites").find("every_call.h") != std::string::npos);
    CHECK(trace_file("dump.json").only("scope").unfinished());
  }
}

TEST_CASE("C logs tensors, with their data") {
  run(
      [] {
        float const values[] = {1, 2, 3, 4, 5, 6};
        std::int64_t const shape[] = {2, 2}, strides[] = {3, 2};
        tracelet_tensor("op", "strided", values, "f32", 2, shape, strides);
        tracelet_tensor("op", "quantized", values, "q4_0", 2, shape, nullptr);
        tracelet_tensor("compiled out", "left out", values, "f32", 2, shape, nullptr);
      },
      {{"TRACELET_TENSORS", "data"}});
  CHECK(
      trace_file().timeline() ==
      lines{
          R"(quantized 0+0 {"tensor":{"dtype":"u8","shape":[2,2],"invalid":true}})",
          R"(strided 0+0 {"tensor":{"dtype":"f32","shape":[2,2],"min":1,"max":6,"mean":3.5,"nan":0,"inf":0,"data":1}})"});
  CHECK(trace_file().only("strided").category == "op");
  CHECK(files() == lines{"out.json", "out.json.tensors"});
}

TEST_CASE("C adds a span's usage") {
  run([] {
    tracelet_span const span = tracelet_begin("op", "sleeps");
    tracelet_usage const used = tracelet_usage_begin(span);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    tracelet_usage_end(used);
    tracelet_end(span);
    tracelet_usage_end(used);
  });
  CHECK(trace_file().only("sleeps").number("waits") >= 1);
  CHECK(trace_file().only("sleeps").number("cpu_ns") > 0);
}

TEST_CASE("spans of C and of C++ nest in one trace") {
  run([] {
    TRACELET_SCOPE(trace, "outer C++");
    pass(1);
    tracelet_span const span = tracelet_begin("", "outer C");
    {
      pass(1);
      TRACELET_SCOPE(trace, "inner C++");
      pass(1);
      TRACELET_C_SCOPE("", "inner C");
      pass(1);
    }
    pass(1);
    tracelet_end(span);
    pass(1);
  });
  CHECK(trace_file().timeline() ==
        lines{"inner C 3+1", "inner C++ 2+2", "outer C 1+4", "outer C++ 0+6"});
}

TEST_CASE("C obeys the filters of C++") {
  run(
      [] {
        for (int round = 0; round < 2; ++round) {
          for (char const* const category : {"op", "compiled out", "io"}) {
            for (char const* const name : {"conv", "poll", "relu"}) {
              tracelet_end(tracelet_begin(category, name));
              tracelet_end(tracelet_begin(category, tracelet_intern(name)));
              tracelet_end(tracelet_async(category, name));
              tracelet_instant(category, name);
            }
          }
          TRACELET_C_SCOPE("op", "constant");
          TRACELET_C_SCOPE("io", "constant io");
          TRACELET_C_SCOPE("compiled out", "constant");
          TRACELET_C_SCOPE("op", "poll");
          EXPECT(tracelet_set_filter("[") == EINVAL && tracelet_set_filter("constant io") == 0);
        }
      },
      {{"TRACELET_FILTER", "-io,-relu"}});
  CHECK(trace_file().names() == lines{"constant", "constant io", "conv", "conv", "conv", "conv"});
}

TEST_CASE("null pointers and handles that are zeroed, ended twice or out of order do no harm") {
  run([] {
    tracelet_span const zeroed{};
    tracelet_end(zeroed);
    (tracelet_end)(zeroed);
    tracelet_arg_int(zeroed, "lost", 1);

    tracelet_span const nameless = tracelet_begin(nullptr, nullptr);
    tracelet_arg_text(nameless, nullptr, nullptr);
    tracelet_arg_ints(nameless, "none", nullptr, 3);
    tracelet_end(nameless);
    EXPECT(*tracelet_intern(nullptr) == '\0');
    tracelet_thread_name(nullptr);
    tracelet_set_metadata(nullptr, nullptr);
    tracelet_set_output(nullptr);
    EXPECT(tracelet_set_filter(nullptr) == 0 && tracelet_set_schedule(nullptr) == 0);

    pass(1);
    tracelet_span const first = tracelet_begin("", "first");
    tracelet_span const async = tracelet_async("", "async");
    pass(1);
    tracelet_span const second = tracelet_begin("", "second");
    tracelet_end(first);
    tracelet_end(async);
    // These take the places of those, which the old handles must not reach.
    tracelet_span const third = tracelet_begin("", "third");
    tracelet_span const later = tracelet_async("", "later");
    for (tracelet_span const stale : {first, async}) {
      tracelet_arg_int(stale, "lost", 1);
      tracelet_end(stale);
    }
    pass(1);
    for (tracelet_span const open : {second, third, later}) tracelet_end(open);
    EXPECT(tracelet_dump(nullptr) == 0);
  });
  trace_file const file;
  CHECK(file.timeline() == lines{R"( 0+0 {"":null,"none":[]})", "async 1+1", "first 1+1",
                                 "later 2+1", "second 2+1", "third 2+1"});
  CHECK(file.dropped == 0);
  CHECK(files() == lines{"out-n1.json", "out.json"});
}

tracelet_span begin_constant() {
  TRACELET_C_BEGIN(span, "op", "constant");
  return span;
}

TEST_CASE("spans of one site that begin in the same tick keep their own arguments and ends") {
  run([] {
    tracelet_span const spans[] = {tracelet_begin("op", "a"), tracelet_begin("op", "b"),
                                   tracelet_begin("op", "c"), begin_constant(), begin_constant()};
    std::int64_t number = 0;
    for (tracelet_span const span : spans) {
      pass(1);
      tracelet_arg_int(span, "n", ++number);
      tracelet_end(span);
    }
  });
  CHECK(trace_file().timeline() == lines{R"(a 0+1 {"n":1})", R"(b 0+2 {"n":2})", R"(c 0+3 {"n":3})",
                                         R"(constant 0+4 {"n":4})", R"(constant 0+5 {"n":5})"});
}

TEST_CASE("a flood of names in static memory leaves room for new categories and keys") {
  using small = tracer<storage::fixed<65536>>;
  using calls = detail::c_calls<small>;
  run([] {
    for (int i = 0; i < 2000; ++i) calls::intern(std::to_string(i).c_str());
    tracelet_span const span = calls::begin("op", "late");
    calls::add(span, "key", 1);
    calls::end(span);
    calls::end(calls::async("op", "late async"));
  });
  trace_file const file;
  CHECK(file.names() == lines{"(not interned)", "late"});
  CHECK(file.only("late").args == R"({"key":1})");
  CHECK(file.dropped == 0);
}

TEST_CASE("random ends, many of them repeated, leave each span its own time as the ring turns") {
  constexpr int count = 60'000;
  run([] {
    std::mt19937 random(1);
    struct known {
      tracelet_span span;
      std::uint64_t start;
    } spans[40]{};
    for (int i = 0; i < count; ++i) {
      pass(1);
      known& chosen = spans[random() % std::size(spans)];
      tracelet_span const old = chosen.span;
      tracelet_arg_int(old, "lasted",
                       static_cast<std::int64_t>(clock::manual::now() - chosen.start));
      tracelet_end(old);
      chosen = {tracelet_begin("", "work"), clock::manual::now()};
      if (random() % 2 == 0) tracelet_end(old);
    }
  });
  trace_file const file;
  CHECK(file.overwritten > 0);
  CHECK(count_of(file) + file.overwritten == count);
  CHECK(std::ranges::count_if(file.items, &item::unfinished) == 40);
  CHECK(std::ranges::all_of(file.items, [](item const& span) {
    return span.unfinished() || span.args.empty() || span.number("lasted") == span.duration;
  }));
}

TEST_CASE("any span may end on another thread, and is then async") {
  run([] {
    tracelet_span const span = tracelet_begin("", "handed on");
    tracelet_span const async = tracelet_async("", "moves");
    pass(2);
    std::thread([=] {
      TRACELET_C_SCOPE("", "own");
      tracelet_arg_int(async, "status", 200);
      tracelet_arg_int(span, "status", 404);
      tracelet_end(async);
      tracelet_end(span);
    }).join();
  });
  trace_file const file;
  CHECK(file.timeline() ==
        lines{R"(handed on 0+2 {"status":404})", R"(moves 0+2 {"status":200})", "own 2+0"});
  CHECK(file.only("handed on").phase == 'b');
}

TEST_CASE("of two threads that end one async span, the first counts") {
  constexpr int count = 20'000;
  run([] {
    std::vector<tracelet_span> spans(count);
    std::atomic<int> begun = 0;
    std::thread timeout([&] {
      for (int seen = 0; seen != count;) {
        if ((seen = begun) != 0) tracelet_end(spans[static_cast<std::size_t>(seen - 1)]);
      }
    });
    for (tracelet_span& span : spans) {
      span = tracelet_async("", "request");
      ++begun;
      tracelet_end(span);
    }
    timeout.join();
  });
  trace_file const file;
  CHECK(file.items.size() == count);
  CHECK(std::ranges::none_of(file.items, &item::unfinished));
}

TEST_CASE("a span is part of others, of C or of C++") {
  run([] {
    tracelet_span const request = tracelet_async("", "request"), step = tracelet_begin("", "step");
    std::vector<tracelet_span_context> wholes(257, tracelet_context(request));
    wholes.back() = tracelet_context(step);
    tracelet_span const one = tracelet_async("", "one"), batch = tracelet_begin("", "batch");
    tracelet_part_of(one, wholes.back());
    tracelet_part_of(one, tracelet_context(tracelet_span{}));
    tracelet_part_of_all(batch, wholes.data(), wholes.size());
    pass(3);
    for (tracelet_span const span : {batch, one, step, request}) tracelet_end(span);
    EXPECT(tracelet_context(request).id == 0);
    TRACELET_SCOPE(trace, "C++", part_of(span_context{wholes[0].id}));
  });
  trace_file const file;
  std::string const request = list_in(file.only("request"), "tracelet.context"),
                    step = list_in(file.only("step"), "tracelet.context");
  CHECK(file.only("one").args == R"({"tracelet.part_of":[)" + step + "]}");
  CHECK(file.only("C++").args == R"({"tracelet.part_of":[)" + request + "]}");
  CHECK(file.only("batch").args.ends_with(request + R"(],"tracelet.part_of":[)" + step + "]}"));
  CHECK(file.only("batch").duration == 3);
}

TEST_CASE("a thread may have any number of spans open") {
  run([] {
    std::vector<tracelet_span> spans;
    for (int i = 0; i < 600; ++i, pass(1)) spans.push_back(tracelet_begin("", "deep"));
    for (tracelet_span const span : spans) tracelet_end(span), pass(1);
  });
  trace_file const file;
  CHECK(std::ranges::count(file.items, 600, &item::duration) == 600);
}

TEST_CASE("tracelet_clear forgets what has ended") {
  run([] {
    tracelet_instant("", "before");
    tracelet_clear();
    tracelet_instant("", "after");
  });
  CHECK(trace_file().names() == lines{"after"});
}

TEST_CASE("a name from tracelet_intern is stored once, and a buffer that is reused is copied") {
  run([] {
    std::string const text(3000, 'n');
    tracelet_name const name = tracelet_intern(text.c_str());
    EXPECT(name == tracelet_intern(name) && text == name);
    for (int i = 0; i < 5000; ++i) tracelet_end(tracelet_begin("", name));
    tracelet_end(tracelet_begin("", name + 2998));
    char reused[] = "a";
    for (; reused[0] != 'c'; ++reused[0]) tracelet_end(tracelet_begin(reused, reused));
  });
  trace_file const file;
  CHECK(file.named(std::string(3000, 'n')).size() == 5000);
  CHECK(file.named("nn").size() == 1);
  CHECK(file.only("b").category == "b");
}

TEST_CASE("a buffer that is reused gives each call the category and key that it holds then") {
  run([] {
    char buffer[8];
    for (char const* const text : {"ab", "a", "abc", "", "ab"}) {
      std::strcpy(buffer, text);
      for (auto const begin : {&tracelet_begin, &tracelet_async}) {
        tracelet_span const span = begin(buffer, buffer);
        tracelet_arg_int(span, buffer, 1);
        tracelet_end(span);
      }
      tracelet_counter(buffer, buffer, 1);
      tracelet_instant(buffer, buffer);
    }
  });
  trace_file const file;
  CHECK(file.named("ab").size() == 8);
  for (item const& event : file.items) {
    CHECK(event.category == event.name);
    if (event.phase == 'X' || event.phase == 'b') CHECK(event.number(event.name) == 1);
  }
}

TEST_CASE("more interned names than any cache holds stay apart") {
  run([] {
    for (int i = 0; i < 6000; ++i) {
      tracelet_span const span =
          tracelet_begin("", tracelet_intern(std::to_string(i % 3000).c_str()));
      tracelet_arg_int(span, "number", i % 3000);
      tracelet_end(span);
    }
  });
  trace_file const file;
  CHECK(file.items.size() == 6000);
  CHECK(std::ranges::all_of(file.items, [](item const& span) {
    return std::to_string(span.number("number")) == span.name;
  }));
}

TEST_CASE("threads share the categories and keys that they make at once") {
  run([] {
    in_threads(4, [](int) {
      for (int i = 0; i < 500; ++i) {
        std::string const text = std::to_string(i);
        tracelet_span const span = tracelet_begin(text.c_str(), tracelet_intern(text.c_str()));
        tracelet_arg_int(span, text.c_str(), i);
        tracelet_end(span);
      }
    });
  });
  trace_file const file;
  CHECK(file.items.size() == 2000);
  CHECK(std::ranges::all_of(file.items, [](item const& span) {
    return span.name == span.category && std::to_string(span.number(span.name)) == span.name;
  }));
}

TEST_CASE("the C spans that are open at a fork stay the parent's") {
  run([] {
    tracelet_span const span = tracelet_begin("", "both");
    pid_t const child = fork();
    pass(child == 0 ? 1 : 2);
    tracelet_end(span);
    if (child != 0) wait(nullptr);
  });
  CHECK(files() == lines{"out.json"});
  CHECK(trace_file().timeline() == lines{"both 0+2"});
}

}  // namespace
}  // namespace test
