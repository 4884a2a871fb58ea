#include "harness/markdown.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace bench {
namespace {

std::string number(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return std::isnan(value) ? "unknown" : text.str();
}

std::vector<double> sorted(outcome const& found, std::size_t index) {
  std::vector<double> values;
  for (figures const& repeat : found.repeats) values.push_back(repeat[index]);
  std::sort(values.begin(), values.end());
  return values;
}

double median(std::vector<double> const& values) {
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::string verdict(table const& wanted, row const& judged, outcomes const& found) {
  double limit = judged.goal.limit;
  if (limit == 0) return "";
  std::ostringstream text;
  text << limit;
  if (std::string const& other = judged.goal.times_row; !other.empty()) {
    text << " × `" << other << '`';
    if (!found.contains(other) || found.at(other).failed) return text.str();
    limit *= median(sorted(found.at(other), 0));
  }
  outcome const& own = found.at(judged.id);
  bool met = median(sorted(own, 0)) <= limit;
  for (std::size_t i = 0; i < wanted.columns.size(); ++i) {
    if (wanted.columns[i].is_loss && sorted(own, i).back() != 0) met = false;
  }
  return text.str() + (met ? ", met" : ", **missed**");
}

void print_row(table const& wanted, row const& shown, outcomes const& found) {
  outcome const& own = found.at(shown.id);
  std::cout << "| `" << shown.id << "` | " << shown.title << " |";
  if (own.failed) std::cout << " **failed** |";
  for (std::size_t i = 0; !own.failed && i < wanted.columns.size(); ++i) {
    std::vector<double> const values = sorted(own, i);
    column const& how = wanted.columns[i];
    std::cout << ' ' << number(how.is_loss ? values.back() : median(values), how.decimals) << " |";
    if (i != 0) continue;
    std::cout << ' ' << verdict(wanted, shown, found) << " | "
              << number(values.front(), how.decimals) << " to "
              << number(values.back(), how.decimals) << " |";
  }
  std::cout << '\n';
}

}  // namespace

void print_markdown(table const& wanted, outcomes const& found) {
  std::cout << "### " << wanted.title << "\n\nRepeats: " << found.begin()->second.repeats.size()
            << ".\n\n| Case | What |";
  std::string rule = "|---|---|";
  for (column const& each : wanted.columns) {
    bool const is_first = &each == &wanted.columns.front();
    std::cout << ' ' << each.title << (is_first ? " | Target | Spread |" : " |");
    rule += is_first ? "--:|---|---|" : "--:|";
  }
  std::cout << '\n' << rule << '\n';
  for (row const& each : wanted.rows) {
    if (found.contains(each.id)) print_row(wanted, each, found);
  }
  std::cout << std::endl;
}

}  // namespace bench
