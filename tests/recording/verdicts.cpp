// What sites and names remember of the filter must never differ from what it says.

#include <fnmatch.h>

#include <algorithm>
#include <optional>
#include <random>

#include "support.hpp"

namespace test {
namespace {

using first = category<plain, "first">;
using second = category<plain, "second">;

struct rule {
  std::string text;  // a glob, or a range of one id
  bool excludes;
};

/// The manual's words, with no memory.
bool passes(std::vector<rule> const& rules, std::string const& name, char const* group,
            std::optional<int> id) {
  for (bool const of_ids : {false, true}) {
    bool is_wanted = false;
    bool is_found = false;
    for (rule const& r : rules) {
      if (r.text.starts_with("id:") != of_ids || (of_ids && !id)) continue;
      bool const matches = of_ids ? r.text == "id:" + std::to_string(*id)
                                  : fnmatch(r.text.c_str(), name.c_str(), 0) == 0 ||
                                        fnmatch(r.text.c_str(), group, 0) == 0;
      if (matches && r.excludes) return false;
      is_wanted = is_wanted || !r.excludes;
      is_found = is_found || matches;
    }
    if (is_wanted && !is_found) return false;
  }
  return true;
}

/// An event's arguments are evaluated only if it is recorded.
template <class T>
bool records(auto const& name) {
  bool is_recorded = false;
  TRACELET_SCOPE_DYNAMIC(T, name, arg<"seen">(is_recorded = true));
  return is_recorded;
}

template <class T>
void check_all_ways(std::vector<rule> const& rules, bool is_on, char const* group,
                    std::string const& text, int id) {
  bool const alone = is_on && passes(rules, text, group, {});
  bool const numbered = is_on && passes(rules, text, group, id);
  EXPECT(records<T>(text) == alone);
  EXPECT(records<T>(T::intern(text)) == alone);
  EXPECT(records<T>(with_id(text, id)) == numbered);
  EXPECT(records<T>(with_id(T::intern(text), id)) == numbered);
  bool is_recorded = false;
  TRACELET_SCOPE(T, "add", arg<"seen">(is_recorded = true));
  EXPECT(is_recorded == (is_on && passes(rules, "add", group, {})));
}

TEST_CASE("each kind of name gets the filter's verdict, however often that changes") {
  run([] {
    lines const names{"",
                      "a",
                      "add",
                      "norm",
                      "norm.12",
                      "attention",
                      "attention.layer.11",
                      "attention.layer.12",
                      "first"};
    lines const texts{"a*", "add", "*.12", "norm*", "first", "second", "*", "x", "id:1", "id:2"};
    std::minstd_rand random(14);
    for (int round = 0; round < 400; ++round) {
      std::vector<rule> rules(random() % 4);
      std::string patterns;
      for (rule& r : rules) {
        r = {texts[random() % texts.size()], random() % 2 == 0};
        patterns += (r.excludes ? "-" : "") + r.text + ",";
      }
      EXPECT(plain::set_filter(patterns));
      for (bool const is_on : {true, false, true}) {
        is_on ? plain::start() : plain::stop();
        for (int event = 0; event < 12; ++event) {
          auto const check = random() % 2 == 0;
          std::string const& text = names[random() % names.size()];
          int const id = static_cast<int>(random() % 3);
          check ? check_all_ways<first>(rules, is_on, "first", text, id)
                : check_all_ways<second>(rules, is_on, "second", text, id);
        }
      }
    }
  });
}

TEST_CASE("more names than are remembered, which differ in one byte, each get their own verdict") {
  run([] {
    EXPECT(plain::set_filter("*7*"));
    for (int round = 0; round < 2; ++round) {
      for (int i = 0; i < 20'000; ++i) {
        std::string const text =
            std::string(static_cast<std::size_t>(i % 19), '_') + std::to_string(i);
        EXPECT(records<first>(text) == (text.find('7') != std::string::npos));
      }
    }
  });
}

/// An engine for "re:" that matches nothing, and counts how often it is asked.
struct counted_regex {
  static inline int asked = 0;
  explicit counted_regex(std::string const& /*expression*/) {}
  friend bool regex_match(char const* /*first*/, char const* /*last*/,
                          counted_regex const& /*self*/) {
    ++asked;
    return false;
  }
};

TEST_CASE("a name is matched once for each filter") {
  using counting = timed_with<filter::runtime<true, counted_regex>>;
  run([] {
    name const interned = counting::intern("interned");
    for (char const* const patterns : {"-re:a", "-re:a", "-re:b"}) {
      EXPECT(counting::set_filter(patterns));
      for (int i = 0; i < 100; ++i) {
        EXPECT(records<counting>(interned) && records<counting>(with_id(interned, i)));
        EXPECT(records<counting>(std::string("copied")));
      }
    }
    EXPECT(counted_regex::asked == 4);
  });
}

TEST_CASE("a run-time name is not evaluated again once its category is excluded") {
  run([] {
    int names = 0;
    EXPECT(plain::set_filter("-first"));
    for (int i = 0; i < 100; ++i) TRACELET_SCOPE_DYNAMIC(first, (++names, "name"));
    EXPECT(names == 1);
  });
}

TEST_CASE("a name does not get the verdict that another had under an earlier filter") {
  run([] {
    EXPECT(plain::set_filter("y") && plain::set_filter("conv00aa") && records<first>("conv00aa"));
    EXPECT(plain::set_filter("nothing") && !records<first>("other") && !records<first>("convHQ5o"));
  });
}

TEST_CASE("a filter is said to match nothing also if only a range or an exclusion refuses") {
  for (char const* const patterns : {"id:100..200", "conv,id:100..", "first,-conv"}) {
    auto const record = [] {
      for (int id = 0; id < 5; ++id) EXPECT(!records<first>(with_id("conv", id)));
    };
    CHECK(run(record, {{"TRACELET_FILTER", patterns}}).lines_with("nothing matched") == 1);
  }
}

TEST_CASE("a filter is not said to match nothing when remembered verdicts let an event pass") {
  outcome const result = run(
      [] {
        EXPECT(!records<first>("wanted") && !records<second>("unwanted") &&
               records<second>("wanted"));
      },
      {{"TRACELET_FILTER", "second,-unwanted"}});
  CHECK(result.lines_with("nothing matched") == 0);
}

}  // namespace
}  // namespace test
