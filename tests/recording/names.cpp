// Interned names, and spans that are named at run time.

#include <algorithm>

#include "support.hpp"

namespace test {
namespace {

static_assert(sizeof(name) == sizeof(void*) && std::is_trivially_copyable_v<name>);

TEST_CASE("an interned name is accepted wherever a run-time name is") {
  run([] {
    std::string text = "conv";
    name const conv = timed::intern(text);
    text = "gone";
    EXPECT(std::string_view(conv) == "conv");
    TRACELET_THREAD_NAME(timed, conv);
    { TRACELET_SCOPE_DYNAMIC(timed, conv, arg<"op">(conv)); }
    pass(1);
    { TRACELET_SCOPE_DYNAMIC(timed, with_id(conv, 7), arg<"n">(1)); }
    pass(1);
    TRACELET_VALUE(timed, conv, 2.5);
    pass(1);
    track<timed> const device(conv, 0);
    TRACELET_TRACK_SPAN(device, conv, 0, 5);
    using gpu = category<timed, "gpu">;
    TRACELET_SCOPE_DYNAMIC(gpu, gpu::intern(std::string_view("a\0b", 3)));
  });
  trace_file const file;
  CHECK(file.timeline() == lines{std::string("a\0b 3+0", 7), R"(conv 0+0 {"op":"conv"})",
                                 R"(conv 1+0 {"id":7,"n":1})", R"(conv 2+0 {"value":2.5})",
                                 "conv 3+5"});
  CHECK(file.thread_names.size() == 2);
}

TEST_CASE("a span with a run-time name can be annotated, ended early and followed by a phase") {
  run(
      [] {
        int evaluated = 0;
        TRACELET_SPAN_DYNAMIC(first, timed, std::string("first"), arg<"n">(++evaluated));
        TRACELET_SPAN_DYNAMIC(second, timed, timed::intern("second"));
        TRACELET_SPAN_DYNAMIC(hidden, timed, timed::intern("hidden"), arg<"n">(++evaluated));
        TRACELET_SPAN_DYNAMIC(layer, timed, with_id(timed::intern("layer"), 3));
        TRACELET_SPAN_DYNAMIC(nothing, null_tracer, null_tracer::intern("x"),
                              arg<"n">(++evaluated));
        pass(1);
        TRACELET_ANNOTATE(first, arg<"more">(true));
        first.end();
        nothing.end();
        pass(1);
        TRACELET_NEXT(second, "next");
        pass(1);
        EXPECT(evaluated == 1);
      },
      {{"TRACELET_FILTER", "-hidden,-id:3"}});
  CHECK(trace_file().timeline() ==
        lines{R"(first 0+1 {"n":1,"more":true})", "next 2+1", "second 0+2"});
}

TEST_CASE_TEMPLATE("a name's text is stored once, and outlasts the chunks", T,
                   tracer<storage::growing<1 << 16>>, tracer<storage::fixed<1 << 16>>,
                   tracer<storage::ring<1 << 16>>, tracer<storage::mapped<1 << 16>>,
                   tracer<storage::streaming<1 << 16, when_full::wait>, output::binary<>>) {
  std::string const text(2000, 'n');
  run([&] {
    for (int i = 0; i < 5000; ++i) TRACELET_SCOPE_DYNAMIC(T, T::intern(text));
  });
  trace_file const file;
  CHECK(file.named(text).size() > 2000);
  CHECK(std::ssize(file.named(text)) + file.dropped + file.overwritten == 5000);
}

TEST_CASE("threads that intern the same texts at once get the same names") {
  run([] {
    std::vector<char const*> seen[4];
    in_threads(4, [&](int thread) {
      for (int i = 0; i < 3000; ++i)
        seen[thread].push_back(std::string_view(plain::intern(std::to_string(i))).data());
    });
    for (auto const& addresses : seen) EXPECT(addresses == seen[0]);
    EXPECT(std::string_view(seen[0][1234]) == "1234");
  });
}

TEST_CASE("a name of another tracer, an empty one and a long one are recorded rightly") {
  run([] {
    name const foreign = tracer<tag<"other">>::intern("foreign");
    timed::intern("with the same number");
    { TRACELET_SCOPE_DYNAMIC(timed, foreign); }
    { TRACELET_SCOPE_DYNAMIC(timed, name()); }
    { TRACELET_SCOPE_DYNAMIC(timed, timed::intern(static_cast<char const*>(nullptr))); }
    { TRACELET_SCOPE_DYNAMIC(timed, timed::intern(std::string(5000, 'x'))); }
  });
  lines expected{"", "(not interned)", "foreign"};
  expected.push_back(std::string(4096, 'x').append("…"));
  CHECK(trace_file().names() == expected);
}

TEST_CASE("names past the limit are counted and said once, and their spans are kept") {
  outcome const result = run([] {
    for (int i = 0; i < 65'536; ++i) plain::intern(std::to_string(i));
    for (char const* const text : {"one more", "65535", "two more"}) {
      TRACELET_SCOPE_DYNAMIC(plain, plain::intern(text));
    }
  });
  trace_file const file;
  CHECK(file.names() == lines{"(not interned)", "(not interned)", "65535"});
  CHECK(file.other.at("names_not_interned") == "2");
  CHECK(result.lines_with("no room to intern") == 1);
}

TEST_CASE("names leave room for sites in static memory") {
  using small = tracer<storage::fixed<4096>>;
  run([] {
    for (int i = 0; i < 5000; ++i) small::intern(std::to_string(i));
    TRACELET_SCOPE_DYNAMIC(small, small::intern("7"));
  });
  trace_file const file;
  CHECK(file.names() == lines{"7"});
  CHECK(std::stoi(file.other.at("names_not_interned")) > 4000);
}

TEST_CASE(
    "a small fixed storage sets little aside, and is written however many sites it has seen") {
  using small = tracer<storage::fixed<1024>>;
  static_assert(sizeof(storage::fixed<1024>) < 64 * 1024);
  run([] {
    []<unsigned... Lines>(std::integer_sequence<unsigned, Lines...>) {
      (detail::site<small::source, "site",
                    "a/path/to/a/source/file/that/is/as/long/as/many/are.cpp",
                    Lines + 1>::instant(),
       ...);
    }
    (std::make_integer_sequence<unsigned, 80>());
  });
  trace_file const file;
  CHECK(count_of(file) > 40);
  CHECK(count_of(file) + file.dropped == 80);
}

}  // namespace
}  // namespace test
