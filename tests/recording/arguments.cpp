#include <algorithm>
#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/define_struct.hpp>
#include <boost/hana/map.hpp>
#include <clocale>
#include <limits>
#include <list>

#include "support.hpp"
#include "support/skip.hpp"

namespace test {

struct shape {
  BOOST_HANA_DEFINE_STRUCT(shape, (int, rows), (float, scale));
};
struct layer {
  shape input;
  std::string name;
  char code[4];
  int pads[2];
};
struct badge {
  int id;
};

}  // namespace test

BOOST_HANA_ADAPT_STRUCT(test::layer, input, name, code, pads);

/// All that it returns is temporary, and must be kept until it is recorded.
template <>
struct tracelet::arg_traits<test::badge> {
  static auto convert(test::badge const& badge) {
    return fields(arg<"text">(std::string(20, 'x') + std::to_string(badge.id)),
                  arg<"list">(std::vector{badge.id, 2}),
                  arg<"layer">(test::layer{{1, 2}, std::string(20, 'y'), "ab", {3, 4}}));
  }
};

namespace test {
namespace {

enum class colour : std::uint8_t { red = 200 };

TEST_CASE("numbers are exact, and JSON stays valid in any locale") {
  using limits = std::numeric_limits<double>;
  run(
      [] {
        if (std::setlocale(LC_ALL, "comma") == nullptr) {
          report_skip("a locale with a decimal comma");
        } else {
          EXPECT(*std::localeconv()->decimal_point == ',');
        }
        struct {
          unsigned bits : 3 = 5;
        } const flags;
        TRACELET_INSTANT(timed, "integers", arg<"a">(INT64_MIN), arg<"b">(UINT64_MAX),
                         arg<"c">(std::int8_t{-128}), arg<"d">(std::int16_t{-2}),
                         arg<"e">(colour::red), arg<"f">(false), arg<"g">(flags.bits),
                         arg<"h">(UINT32_MAX));
        TRACELET_INSTANT(timed, "reals", arg<"a">(0.1F), arg<"b">(0.1), arg<"c">(1.5L),
                         arg<"d">(limits::quiet_NaN()), arg<"e">(limits::infinity()),
                         arg<"f">(-limits::infinity()), arg<"g">(limits::max()));
        TRACELET_INSTANT(timed, "pointers", arg<"a">(reinterpret_cast<int*>(0xbeef0)),
                         arg<"b">(nullptr));
        TRACELET_COUNTER(timed, "not a number", limits::quiet_NaN());
        pass(1500);
        TRACELET_COUNTER(timed, "sample", 2.5);
      },
      {{"LOCPATH", PROGRAMS_DIR}});
  trace_file const file;
  CHECK(file.only("integers").args == R"({"a":-9223372036854775808,"b":18446744073709551615,)"
                                      R"("c":-128,"d":-2,"e":200,"f":false,"g":5,"h":4294967295})");
  CHECK(file.only("reals").args == R"({"a":0.1,"b":0.1,"c":1.5,"d":"NaN","e":"Infinity",)"
                                   R"("f":"-Infinity","g":1.7976931348623157e308})");
  CHECK(file.only("pointers").args == R"({"a":"0xbeef0","b":null})");
  CHECK(file.only("sample").args == R"({"value":2.5})");
  CHECK(file.only("sample").start == 1500);
  CHECK(file.other.at("omitted_counter_samples") == "1");
}

TEST_CASE("any bytes give valid JSON, and valid text comes back unchanged") {
  std::string const valid = std::string("\"\\/\n\t\x01\x7f</script>é漢😀") + '\0' + "end";
  run([&] {
    char const* const nothing = nullptr;
    using odd = category<timed, "c\"\n\xff">;
    TRACELET_THREAD_NAME(timed, valid);
    timed::set_metadata(valid, "\xe6\xbc");
    timed::set_metadata(nothing, nothing);
    TRACELET_SCOPE_DYNAMIC(timed, valid);
    TRACELET_SCOPE_DYNAMIC(timed, nothing, arg<"text">(nothing), arg<"view">(std::string_view()));
    TRACELET_SCOPE(odd, "n\"\\\x80", arg<"}k\"\xc0\xaf">("\xed\xa0\x80 \xf4\x90\x80\x80 \xf0\x9f"));
  });
  trace_file const file;
  CHECK(file.thread_names.at(file.only(valid).tid) == valid);
  CHECK(file.only("").args == R"({"text":null,"view":""})");
  CHECK(file.only("n\"\\�").category == "c\"\n�");
  CHECK(file.only("n\"\\�").args == R"({"}k\"��":"��� ���� ��"})");
}

TEST_CASE("text is copied, whatever its length") {
  run([] {
    for (std::size_t size = 0; size < 70; ++size) {
      std::string text;
      for (std::size_t i = 0; i < size; ++i) text += static_cast<char>('0' + i % 40);
      TRACELET_SCOPE_DYNAMIC(timed, text, arg<"size">(size), arg<"text">(text.c_str()));
      text.assign(size, '!');
    }
    char const unterminated[2] = {'o', 'k'};
    TRACELET_SCOPE_DYNAMIC(timed, unterminated, arg<"size">(-1));
  });
  trace_file const file;
  std::string expected;
  for (std::size_t size = 0; size < 70; expected += static_cast<char>('0' + size++ % 40)) {
    CHECK(file.only(expected).args ==
          R"({"size":)" + std::to_string(size) + R"(,"text":")" + expected + "\"}");
  }
  CHECK(file.only("ok").number("size") == -1);
}

TEST_CASE("text and ranges past their limits are cut at a character, and marked") {
  std::string const most(4096, 'a');
  std::string const kept(4094, 'a');
  std::string const name(92, 't');
  run([&] {
    TRACELET_THREAD_NAME(timed, name + "😀😀");
    TRACELET_INSTANT(timed, "fits", arg<"a">(most));
    TRACELET_SCOPE_DYNAMIC(timed, kept + "😀", arg<"a">(most + "b"), arg<"b">(kept + "漢" + most));
    TRACELET_INSTANT(timed, "range", arg<"a">(std::vector<bool>(300, true)));
  });
  trace_file const file;
  CHECK(file.only("fits").args == R"({"a":")" + most + "\"}");
  CHECK(file.only(kept + "…").args == R"({"a":")" + most + R"(…","b":")" + kept + "…\"}");
  CHECK(file.only("range").args.ends_with(R"(true,"…"]})"));
  CHECK(std::ranges::count(file.only("range").args, ',') == 256);
  CHECK(file.thread_names.begin()->second == name + "…");
}

TEST_CASE("typed events come out as nested objects") {
  namespace hana = boost::hana;
  run([] {
    layer const conv{{64, 0.5F}, "conv", {'a', 'b', 'c', 'd'}, {1, 2}};
    TRACELET_INSTANT(timed, "struct", arg<"layer">(conv));
    TRACELET_INSTANT(timed, "tuple",
                     arg<"t">(hana::make_tuple(1, "a", conv.input, hana::make_tuple())));
    auto const map = hana::make_map(hana::make_pair(BOOST_HANA_STRING("k"), std::list{1.5, 2.5}));
    TRACELET_INSTANT(timed, "map", arg<"m">(map));
    TRACELET_INSTANT(timed, "traits", arg<"b">(badge{7}));
  });
  trace_file const file;
  CHECK(file.only("struct").args ==
        R"({"layer":{"input":{"rows":64,"scale":0.5},"name":"conv","code":"abcd","pads":[1,2]}})");
  CHECK(file.only("tuple").args == R"({"t":[1,"a",{"rows":64,"scale":0.5},[]]})");
  CHECK(file.only("map").args == R"({"m":{"k":[1.5,2.5]}})");
  CHECK(
      file.only("traits").args ==
      R"({"b":{"text":"xxxxxxxxxxxxxxxxxxxx7","list":[7,2],"layer":{"input":{"rows":1,"scale":2},)"
      R"("name":"yyyyyyyyyyyyyyyyyyyy","code":"ab","pads":[3,4]}}})");
}

TEST_CASE("only a struct's values are copied") { CHECK(arg<"shape">(shape{}).size() == 8); }

}  // namespace
}  // namespace test
