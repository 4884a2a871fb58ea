// The gate judges the time that a name costs, on six pairs of written runs.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <functional>
#include <random>

#include "run.hpp"

namespace costs_test {
namespace {

using namespace cli_test;

/// Writes one run. Every time is off by up to 2%, and by up to 1% more for the whole run.
class program {
 public:
  program(bool is_changed, unsigned seed) : is_new(is_changed), random_(seed), pace_(noise(0.01)) {}

  void work(double us) { now_us_ += us * pace_ * noise(0.02); }

  void span(std::string const& name, std::function<void()> const& inside) {
    double const start_us = now_us_;
    inside();
    events += fmt::format(R"({{"ph":"X","name":"{}","ts":{:.3f},"dur":{:.3f}}},)", name, start_us,
                          now_us_ - start_us);
    now_us_ += 0.01;
  }

  void call(std::string const& name, double us, int count = 1) {
    for (; count > 0; --count) span(name, [&] { work(us); });
  }

  void step(int number, std::function<void()> const& inside) {
    span(fmt::format("ProfilerStep#{}", number), inside);
  }

  bool is_new;
  std::string events;

 private:
  double noise(double most) { return 1 + most * (static_cast<double>(random_()) / 0x1p31 - 1); }

  std::mt19937 random_;
  double pace_, now_us_ = 0;
};

/// The exit status, and the lines that follow the table's legend.
std::string verdict(std::function<void(program&)> const& body) {
  run("rm -rf costs; mkdir -p costs/base costs/new");
  for (unsigned at = 0; at < 12; ++at) {
    program one(at >= 6, at);
    body(one);
    write_trace(fmt::format("costs/{}/run{}.json", one.is_new ? "new" : "base", at % 6),
                one.events + "{}");
  }
  result const done = run("tracelet diff costs/base costs/new --paired --fail-above 5");
  return fmt::format("{} {}", done.status, done.out.substr(done.out.find("in pairs.\n") + 10));
}

/// A hundred turns of a loop, each with some other work.
std::string verdict_in_loop(std::function<void(program&, int)> const& body) {
  return verdict([&](program& p) {
    for (int turn = 0; turn < 100; ++turn) {
      p.span("turn", [&] {
        p.work(300);
        p.call("mm", 1000);
        body(p, turn);
      });
    }
  });
}

void check_regression(std::string const& found, std::string const& name, std::string const& why) {
  INFO(found);
  CHECK(found.starts_with("1 Regression: " + name + " is "));
  CHECK(contains(found.substr(0, found.find('\n')), why));
  CHECK(!contains(found.substr(3), "Regression"));
}

constexpr char const* passed = "0 No regression above 5%.\n";

TEST_CASE("a name regresses by slower calls, more calls, a heavier tail, or by being new") {
  std::string const slower =
      verdict_in_loop([](program& p, int) { p.call("softmax", p.is_new ? 400 : 200); });
  check_regression(slower, "softmax", "slower calls, and costs 20.");
  CHECK(contains(slower, "Slower through the spans inside: turn."));
  check_regression(
      verdict_in_loop([](program& p, int) { p.call("softmax", 200, p.is_new ? 10 : 1); }),
      "softmax", "more calls");
  check_regression(verdict_in_loop([](program& p, int) {
                     p.is_new ? p.call("softmax", 100, 10) : p.call("softmax", 200);
                   }),
                   "softmax", "more calls");
  check_regression(verdict_in_loop([](program& p, int turn) {
                     p.call("softmax", p.is_new && turn == 50 ? 20'000 : 200);
                   }),
                   "softmax", "a heavier tail");
  check_regression(
      verdict_in_loop([](program& p, int) { p.call("softmax", 100, p.is_new ? 1 : 0); }), "softmax",
      "new. It costs 10.");
}

TEST_CASE("fewer and longer calls that cost less, and a trifle that is new, pass") {
  CHECK(verdict_in_loop([](program& p, int) {
          p.is_new ? p.call("copy", 300) : p.call("copy", 100, 4);
        }) == passed);
  CHECK(verdict_in_loop([](program& p, int) { p.call("log", 2, p.is_new ? 1 : 0); }) == passed);
}

TEST_CASE("recursion counts once") {
  CHECK(verdict_in_loop([](program& p, int) {
          p.span("walk", [&] { p.is_new ? p.call("walk", 500) : p.work(500); });
        }) == passed);
}

TEST_CASE("a run that is only longer or shorter passes, and does not hide a slowdown") {
  for (int const turns : {50, 200}) {
    auto const serve = [&](double new_us, double load_us) {
      return verdict([=](program& p) {
        p.span("main", [&] {
          p.call("load", p.is_new ? load_us : 20'000);
          for (int turn = p.is_new ? turns : 100; turn > 0; --turn) {
            p.call("mm", 1000, 2);
            p.call("norm", p.is_new ? new_us : 200);
          }
        });
      });
    };
    CHECK(serve(200, 20'000).ends_with("which is no change.\nNo regression above 5%.\n"));
    CHECK(contains(serve(240, 20'000), "\nRegression: norm is "));
    CHECK(contains(serve(200, 26'000), "\nRegression: load is "));
  }
}

TEST_CASE("steps tell a run's length, whatever its counts") {
  auto const train = [](int steps, int calls) {
    return verdict([=](program& p) {
      p.call("load_tensor", 100, 100);
      for (int step = 0; step < (p.is_new ? steps : 10); ++step)
        p.step(step, [&] { p.call("mm", 1000, p.is_new ? calls : 5); });
    });
  };
  CHECK(train(20, 5).starts_with("0 By their counts the new runs are 2.00 times as long"));
  std::string const more = train(10, 10);
  check_regression(more, "mm", "more calls");
  CHECK(contains(more, " ms a step."));
}

TEST_CASE("time that has only changed its name passes") {
  auto const renamed = [](double new_us) {
    return verdict_in_loop(
        [=](program& p, int) { p.is_new ? p.call("softmax_v2", new_us) : p.call("softmax", 200); });
  };
  CHECK(renamed(200) == passed);
  check_regression(renamed(240), "softmax_v2", "new. It costs ");
  // Into a name that there was, split in two, and together with its parent.
  CHECK(verdict_in_loop([](program& p, int) { p.call(p.is_new ? "mm" : "mm_q", 500); }) == passed);
  CHECK(verdict_in_loop([](program& p, int) {
          p.call("attend", p.is_new ? 300 : 500);
          p.call("rope", 200, p.is_new ? 1 : 0);
        }) == passed);
  CHECK(verdict_in_loop([](program& p, int) {
          p.span(p.is_new ? "Layer::run" : "run",
                 [&] { p.call(p.is_new ? "Norm::apply" : "apply", 400); });
        }) == passed);
}

TEST_CASE("a span that is put around what was there passes") {
  auto const around = [](program& p, std::function<void()> const& inside) {
    p.is_new ? p.span("block", inside) : inside();
  };
  CHECK(verdict_in_loop([&](program& p, int) { around(p, [&] { p.work(200); }); }) == passed);
  CHECK(verdict_in_loop([&](program& p, int) { around(p, [&] { p.call("norm", 200); }); }) ==
        passed);
  CHECK(verdict([&](program& p) {
          for (int turn = 0; turn < 100; ++turn) {
            p.call("mm", 1000);
            around(p, [&] { p.work(200); });
            p.call("mm", 1000);
          }
        }) == passed);
}

}  // namespace
}  // namespace costs_test
