#include "parsers.hpp"

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <tracelet/analysis/numbers.hpp>
#include <utility>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace cli {
namespace {

[[noreturn]] void reject(std::string_view given, std::string_view expected) {
  throw std::invalid_argument(join({"\"", given, "\" is not ", expected}));
}

}  // namespace

option_list::parser text_into(std::string& text) {
  return [&text](std::string const& given) { text = given; };
}

option_list::parser choice_into(std::string& choice, std::vector<std::string> allowed) {
  return [&choice, allowed = std::move(allowed)](std::string const& given) {
    if (std::find(allowed.begin(), allowed.end(), given) == allowed.end()) {
      std::string list;
      for (std::string const& name : allowed) list += (list.empty() ? "one of " : ", ") + name;
      reject(given, list);
    }
    choice = given;
  };
}

option_list::parser count_into(std::uint64_t& count) {
  return [&count](std::string const& given) {
    auto const parsed = parse_integer<std::uint64_t>(trim(given));
    if (!parsed) reject(given, "a whole number from 0 up");
    count = *parsed;
  };
}

option_list::parser real_into(double& number, double least, double most) {
  return [&number, least, most](std::string const& given) {
    auto const parsed = parse_real(trim(given));
    if (!parsed || !(*parsed >= least && *parsed <= most)) {
      char range[80];
      std::snprintf(range, sizeof range, "a number from %g to %g", least, most);
      reject(given, range);
    }
    number = *parsed;
  };
}

option_list::parser time_into(std::int64_t& time_ns) {
  return [&time_ns](std::string const& given) {
    constexpr std::pair<std::string_view, int> units[] = {
        {"ns", 0}, {"us", 3}, {"\xC2\xB5s", 3}, {"\xCE\xBCs", 3}, {"ms", 6}, {"s", 9}, {"", 0}};
    std::string_view const text = trim(given);
    auto const& [unit, scale] = *std::find_if(
        std::begin(units), std::end(units), [&](auto const& u) { return text.ends_with(u.first); });
    auto const parsed = parse_scaled(trim(text.substr(0, text.size() - unit.size())), scale);
    if (!parsed || *parsed < 0 || (unit.empty() && text != "0")) {
      reject(given, "a time with a unit, such as 1.5s, 200ms, 30us or 5ns");
    }
    time_ns = *parsed;
  };
}

}  // namespace cli
}  // namespace TRACELET_ABI
}  // namespace tracelet
