#include <bit>
#include <cmath>
#include <numeric>

#include "support.hpp"

namespace test {
namespace {

TEST_CASE("an arrow stands right behind its span, at the span's start") {
  run([] {
    for (int i = 0; i < 3; ++i, pass(10)) {
      if (i == 0) TRACELET_SCOPE(timed, "produce", flow_out(255));
      if (i == 1) TRACELET_SCOPE(timed, "relay", flow_in(255), flow_out(255), arg<"n">(1));
      if (i == 2) TRACELET_INSTANT(timed, "consume", flow_in(255));
    }
  });
  std::string order;
  for (item const& i : trace_file().items)
    order += i.phase + std::to_string(i.start) + i.id + i.args + " ";
  CHECK(order == R"(X0 s00xff X10{"n":1} t100xff i20 f200xff )");
}

TEST_CASE("live and peak bytes are right across threads, and after a pause") {
  run([] {
    TRACELET_ALLOC(timed, "arena", 100U);
    timed::stop();
    in_threads(2, [](int) {
      for (int i = 0; i < 1000; ++i) TRACELET_ALLOC(timed, "arena", 1);
    });
    timed::start();
    pass(1);
    TRACELET_FREE(timed, "arena", std::size_t{2050});
    TRACELET_ALLOC(timed, "other", 5);
  });
  CHECK(trace_file().timeline() == lines{R"(arena 0+0 {"live":100,"peak":100})",
                                         R"(arena 1+0 {"live":50,"peak":2100})",
                                         R"(other 1+0 {"live":5,"peak":5})"});
}

void log_matrix() {
  static constexpr float matrix[] = {1, 2, NAN, 4, -INFINITY, 5};
  TRACELET_VALUE(timed, with_id("matrix", 3), tensor(matrix, {2, 3}));
}

TEST_CASE("the environment chooses how much of a tensor is recorded") {
  std::string const shape = R"({"id":3,"tensor":{"dtype":"f32","shape":[2,3])";
  std::string const statistics = shape + R"(,"min":1,"max":5,"mean":3,"nan":1,"inf":1)";
  for (auto const& [setting, expected] :
       settings{{"shape", shape},
                {"", statistics},
                {"data", statistics + R"(,"data":1)"},
                {"data:0M", statistics + R"(,"data_omitted":true)"}}) {
    run(log_matrix, {{"TRACELET_TENSORS", setting}});
    CHECK(trace_file().only("matrix").args == expected + "}}");
    CHECK(files().size() == (setting == "data" ? 2 : 1));
  }
  CHECK(run(log_matrix, {{"TRACELET_TENSORS", "all"}}).lines_with("TRACELET_TENSORS=all") == 1);
}

TEST_CASE("scalars, lists, and tensors that are empty or cannot be read") {
  run([] {
    double const huge[] = {1.7e308, 1.7e308};
    TRACELET_VALUE(timed, "loss", 0.25);
    TRACELET_VALUE(timed, "list", std::vector{tensor(huge, {2}), tensor(huge, {})});
    TRACELET_VALUE(timed, "empty", tensor(nullptr, dtype::f16, std::vector<std::size_t>{4, 0}));
    TRACELET_VALUE(timed, "no data", tensor(nullptr, dtype::i8, {4}));
    TRACELET_VALUE(timed, "bad strides", tensor(huge, {1, 2}, {1}));
  });
  trace_file const file;
  CHECK(file.only("loss").args == R"({"value":0.25})");
  CHECK(file.named("list").at(0).args.find(R"("mean":1.7e308)") != std::string::npos);
  CHECK(file.named("list").at(1).args.starts_with(
      R"({"index":1,"tensor":{"dtype":"f64","shape":[],)"));
  CHECK(file.only("empty").args == R"({"tensor":{"dtype":"f16","shape":[4,0],"nan":0,"inf":0}})");
  CHECK(file.only("no data").args == R"({"tensor":{"dtype":"i8","shape":[4],"invalid":true}})");
  CHECK(file.only("bad strides").args.ends_with(R"("invalid":true}})"));
}

TEST_CASE("a filtered tensor is never read, nor one of which only the shape is wanted") {
  run(
      [] {
        tensor const unreadable(reinterpret_cast<float const*>(8), {100});
        TRACELET_VALUE(timed, "hidden", unreadable);
        timed::set_tensor_detail(tensor_detail::shape);
        TRACELET_VALUE(timed, "shown", unreadable);
      },
      {{"TRACELET_FILTER", "-hidden"}});
  CHECK(trace_file().names() == lines{"shown"});
}

TEST_CASE("a tensor's data reaches the side file in row-major order, within the budget") {
  run([] {
    std::vector<std::int16_t> values(6000);
    std::iota(values.begin(), values.end(), 0);
    timed::set_tensor_detail(tensor_detail::data, 13'000);
    TRACELET_VALUE(timed, "turned", tensor(&values[2], {3, 2000}, {-1, 3}));
    TRACELET_VALUE(timed, "too much", tensor(values.data(), {1000}));
  });
  CHECK(trace_file().only("too much").args.ends_with(R"("data_omitted":true}})"));
  std::string const side = read_file("out.json.tensors");
  std::string bytes;
  for (std::size_t at = 24, size = 0; at < side.size(); at += 16 + size) {
    size = detail::get_raw<std::uint64_t>(&side[at + 8]);
    bytes += side.substr(at + 16, size);
  }
  std::string expected;
  for (int i = 0; i < 6000; ++i) {
    auto const value =
        std::bit_cast<std::array<char, 2>>(static_cast<std::int16_t>(2 - i / 2000 + i % 2000 * 3));
    expected.append(value.data(), 2);
  }
  CHECK(bytes == expected);
}

TEST_CASE("longer_than keeps the long spans with their nesting, and all other events") {
  using selective =
      timed_with<output::tee<output::longer_than<100, output::binary<>>, output::json<>>>;
  run(
      [] {
        TRACELET_SCOPE(selective, "outer", arg<"n">(1));
        for (std::uint64_t const ns : {100U, 101U}) {
          TRACELET_ASYNC(async, selective, "async");
          TRACELET_SCOPE(selective, "inner");
          { TRACELET_SCOPE(selective, "tiny"); }
          pass(ns);
        }
        TRACELET_INSTANT(selective, "instant");
      },
      {{"TRACELET_OUTPUT", "out.tracelet"}});
  CHECK(trace_file("out.tracelet").timeline() ==
        lines{"async 100+101", "inner 100+101", "instant 201+0", R"(outer 0+201 {"n":1})"});
  CHECK(trace_file("out.json").items.size() == 8);
}

TEST_CASE("a check throws with its place and its message, whose parts wait for the failure") {
  int evaluated = 0;
  TRACELET_CHECK(evaluated == 0, ++evaluated);
  CHECK(evaluated == 0);
  constexpr std::uint32_t line = __LINE__ + 2;
  try {
    TRACELET_CHECK(evaluated > 1, "shape ", std::vector{2, 3}, ' ', 0.5, true, std::string("!"));
    FAIL("the check passed");
  } catch (check_error const& error) {
    CHECK(error.what() == __FILE__ ":" + std::to_string(line) +
                              ": check failed: evaluated > 1: shape [2, 3] 0.5true!");
    CHECK(error.line() == line);
    CHECK(error.code() == 1740791555);  // printf %s events.cpp | cksum
  }
}

TEST_CASE("measure times a tracer and leaves its trace untouched") {
  run([] {
    using small = tracer<storage::mapped<65536>>;
    TRACELET_INSTANT(plain, "own");
    for (overhead const cost : {plain::measure(), plain::measure(), small::measure()}) {
      EXPECT(cost.span_ns > 0 && cost.span_off_ns > 0);
      EXPECT(cost.clock_cost_ns > 0 && cost.clock_resolution_ns > 0);
    }
    EXPECT(plain::recording());
  });
  CHECK(files() == lines{"out.json"});
  CHECK(trace_file().names() == lines{"own"});
}

TEST_CASE("a tensor's braced shape takes integers of any type") {
  std::vector<float> const values(6);
  tensor const view(values.data(), {values.size() / 3, 3}, {3U, 1L});
  CHECK(view.shape.values[0] == 2);
  CHECK(view.strides.values[0] == 3);
}

}  // namespace
}  // namespace test
