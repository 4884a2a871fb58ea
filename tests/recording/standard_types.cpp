#include <algorithm>
#include <atomic>
#include <chrono>
#include <complex>
#include <filesystem>
#include <forward_list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <system_error>
#include <tuple>
#include <variant>

#include "support.hpp"

namespace test {

/// Its text is longer each time that it is asked for.
struct restless {
  int* asked;
};

/// As the 16-bit floats of CUDA and PyTorch are.
struct brain_float {
  std::uint16_t bits;
  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

/// It looks like text, but is recorded as its number.
struct symbol {
  int id;
  operator std::string_view() const { return "symbol"; }
  bool operator<(symbol other) const { return id < other.id; }
};

/// A tuple that gives only references, even as a temporary.
struct named_row {
  std::string name;
  template <std::size_t>
  std::string const& get() const {
    return name;
  }
};

}  // namespace test

template <>
struct std::tuple_size<test::named_row> : std::integral_constant<std::size_t, 1> {};
template <>
struct std::tuple_element<0, test::named_row> : std::type_identity<std::string> {};

template <>
struct tracelet::arg_traits<test::symbol> {
  static int convert(test::symbol value) { return value.id; }
};

template <>
struct tracelet::arg_traits<test::restless> {
  static std::string convert(test::restless const& value) {
    return {std::string(static_cast<std::size_t>(++*value.asked), 'x')};
  }
};

namespace test {
namespace {

using namespace std::chrono_literals;

/// The JSON of each value. An argument outlives the temporary that it was made of.
lines recorded(auto... makers) {
  run([&] {
    auto const record = [](auto const& argument) { TRACELET_INSTANT(timed, "value", argument); };
    (record(makers()), ...);
  });
  lines values;
  for (item const& event : trace_file().items)
    values.push_back(event.args.substr(5, event.args.size() - 6));
  return values;
}

#define VALUE(...) [&] { return arg<"v">(__VA_ARGS__); }

TEST_CASE("an optional or a variant is what it holds") {
  using either = std::variant<std::monostate, int, std::string, int>;
  std::string const text(20, 't');
  CHECK(recorded(VALUE(std::optional(3)), VALUE(std::optional<std::string>()),
                 VALUE(std::optional(text)), VALUE(either()), VALUE(either(text)),
                 VALUE(either(std::in_place_index<3>, 4)),
                 VALUE(std::optional<std::optional<bool>>(true)),
                 VALUE(std::cref(text))) == lines{"3", "null", '"' + text + '"', "null",
                                                  '"' + text + '"', "4", "true", '"' + text + '"'});
}

TEST_CASE("tuples and ranges of anything are arrays, and maps with text for keys are objects") {
  using list = std::vector<int>;
  CHECK(recorded(VALUE(std::pair(1, std::string("a"))), VALUE(std::tuple(1.5, list{2}, true)),
                 VALUE(std::tuple()), VALUE(std::set<std::string>{"b", "a"}),
                 VALUE(std::vector<list>{{1, 2}, {}, {3}}), VALUE(std::forward_list{1, 2}),
                 VALUE(std::pair(std::vector<std::pair<int, list>>(), 7)),
                 VALUE(std::vector<std::optional<list>>{{}, list{1}})) ==
        lines{R"([1,"a"])", "[1.5,[2],true]", "[]", R"(["a","b"])", "[[1,2],[],[3]]", "[1,2]",
              "[[],7]", "[null,[1]]"});
  CHECK(recorded(VALUE(std::map<std::string, list>{{"a", {1}}, {"\"", {}}}),
                 VALUE(std::map<std::wstring, int>()), VALUE(std::map<int, bool>{{1, true}}),
                 VALUE(std::multimap<std::string, int>{{"a", 1}, {"a", 2}})) ==
        lines{R"({"\"":[],"a":[1]})", "{}", "[[1,true]]", R"([["a",1],["a",2]])"});
}

TEST_CASE("a long list is cut, and says so") {
  std::string const longest(5000, 'x');
  std::string const kept = detail::join({"\"", std::string_view(longest).substr(0, 4096), "…\""});
  using texts = std::vector<std::string>;
  lines const values = recorded(
      VALUE(texts(300, "a")), VALUE(texts(2, longest)), VALUE(std::vector<texts>(2, {longest})),
      VALUE(std::map<std::string, std::string>{{"a", "b"}, {longest, longest}}));
  CHECK(std::ranges::count(values[0], 'a') == 256);
  CHECK(values[0].ends_with(R"("a","…"])"));
  CHECK(values[1] == detail::join({"[", kept, R"(,"…"])"}));
  CHECK(values[2] == detail::join({"[[", kept, R"(],"…"])"}));
  CHECK(values[3] == R"({"a":"b","…":"…"})");
}

TEST_CASE("each element is converted once, so one that changes cannot overrun its room") {
  int asked = 0;
  CHECK(recorded(VALUE(std::vector<restless>(3, {&asked}))) == lines{R"(["x","xx","xxx"])"});
}

TEST_CASE("a user's own tuples and keys") {
  CHECK(recorded(VALUE(named_row{std::string(20, 'r')}), VALUE(std::map<symbol, int>{{{1}, 2}})) ==
        lines{"[\"" + std::string(20, 'r') + "\"]", "[[1,2]]"});
}

TEST_CASE("a time keeps its unit") {
  using std::chrono::duration;
  CHECK(recorded(VALUE(5ms), VALUE(-2min), VALUE(1.5us), VALUE(duration<int, std::ratio<1, 30>>(2)),
                 VALUE(std::chrono::weeks(1)), VALUE(std::chrono::sys_seconds(7s))) ==
        lines{R"({"ms":5})", R"({"min":-2})", R"({"us":1.5})", R"({"1/30s":2})", R"({"604800s":1})",
              R"({"s":7})"});
}

TEST_CASE("paths, errors, atomics, smart pointers and complex numbers") {
  std::atomic<int> const count = 3;
  std::shared_ptr<char> const text(reinterpret_cast<char*>(0xbeef0), [](char* /*text*/) {});
  CHECK(recorded(VALUE(std::filesystem::path("/models/large") / "é.gguf"),
                 VALUE(std::make_error_code(std::errc::no_such_file_or_directory)), VALUE(count),
                 VALUE(text), VALUE(std::weak_ptr(text)), VALUE(std::unique_ptr<int[]>()),
                 VALUE(std::complex(1.0F, -0.1F))) ==
        lines{R"("/models/large/é.gguf")", R"({"category":"generic","value":2})", "3",
              R"("0xbeef0")", R"("0xbeef0")", R"("0x0")", R"({"real":1,"imag":-0.1})"});
}

TEST_CASE("128-bit integers are exact, and 16-bit floats are numbers") {
  using wide = detail::widest_signed;
  CHECK(recorded(VALUE(wide{-5}), VALUE(wide{UINT64_MAX}), VALUE(wide{INT64_MIN} - 1),
                 VALUE(wide{1} << 64U), VALUE(-(wide{1} << 126U) * 2),
                 VALUE(~detail::widest_unsigned{0}), VALUE(brain_float{0x3FC0})) ==
        lines{"-5", "18446744073709551615", R"("-9223372036854775809")",
              R"("18446744073709551616")", R"("-170141183460469231731687303715884105728")",
              R"("340282366920938463463374607431768211455")", "1.5"});
#ifdef __FLT16_MAX__
  CHECK(recorded(VALUE(static_cast<_Float16>(0.25F))) == lines{"0.25"});
#endif
}

TEST_CASE("wide text is text") {
  wchar_t const* const pointer = L"hi";
  char16_t const* const nothing = nullptr;
  char32_t const unterminated[2] = {U'o', U'k'};
  CHECK(
      recorded(VALUE(L"hi"), VALUE(pointer), VALUE(std::wstring(L"é漢😀")), VALUE(nothing),
               VALUE(std::u16string(u"a😀")), VALUE(unterminated), VALUE(std::u32string_view()),
               VALUE(std::u16string{0xD800, u'a', 0xDC00})) ==
      lines{R"("hi")", R"("hi")", R"("é漢😀")", "null", R"("a😀")", R"("ok")", R"("")", R"("�a�")"});
  CHECK(recorded(VALUE(std::wstring(2000, L'漢')))[0].size() == 2 + 4095 + 3);
  CHECK_THROWS_WITH([] { TRACELET_CHECK(false, L"wide"); }(), doctest::Contains(": wide"));
}

}  // namespace
}  // namespace test
