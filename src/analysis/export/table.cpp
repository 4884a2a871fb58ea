#include "analysis/export/table.hpp"

#include <fmt/core.h>

#include <boost/locale/utf.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <iterator>
#include <numeric>

#include "analysis/base/plain_text.hpp"

namespace tracelet::analysis {

namespace {

/// A cell for programs, before any quoting.
std::string exact_text(cell const& value) {
  struct visitor {
    std::string operator()(std::monostate /*none*/) const { return {}; }
    std::string operator()(std::string const& text) const { return text; }
    std::string operator()(std::uint64_t count) const { return std::to_string(count); }
    std::string operator()(std::int64_t number) const { return std::to_string(number); }
    std::string operator()(double number) const {
      if (is_finite(number) && number == std::trunc(number) && std::abs(number) < 1e15) {
        return fmt::format("{:.0f}", number);
      }
      field const real = real_field({}, number);
      return value_text({&real, 1}, real);
    }
    std::string operator()(nanoseconds time) const { return microseconds_text(time.count()); }
    std::string operator()(percentage share) const { return fmt::format("{:.2f}", share.value); }
    std::string operator()(flag value) const { return value.set ? "true" : "false"; }
  };
  return std::visit(visitor(), value);
}

/// For people: rounded, with its unit, and safe in a terminal.
std::string shown_text(cell const& value) {
  if (std::holds_alternative<std::monostate>(value)) return "-";
  if (auto const* time = std::get_if<nanoseconds>(&value)) return readable_text(*time);
  if (auto const* share = std::get_if<percentage>(&value)) return readable_text(*share);
  auto const* const number = std::get_if<double>(&value);
  return number != nullptr && is_finite(*number) ? readable_text(*number)
                                                 : printable(exact_text(value));
}

/// A table as people see it: a line of titles, then the rows, with flags behind the names.
struct readable_table {
  explicit readable_table(table const& from) : lines(from.rows.size() + 1) {
    for (std::size_t at = 0; at < from.columns.size(); ++at) {
      column const& c = from.columns[at];
      if (!c.holds<flag>()) {
        is_text.push_back(c.holds<std::string>());
        lines[0].push_back(c.title());
      }
      for (std::size_t row = 0; row < from.rows.size(); ++row) {
        cell const& value = from.rows[row][at];
        if (!c.holds<flag>()) lines[row + 1].push_back(shown_text(value));
        auto const* const own = std::get_if<flag>(&value);
        if (own != nullptr && own->set) lines[row + 1][0] += fmt::format(" [{}]", c.title());
      }
    }
  }

  std::vector<bool> is_text;
  std::vector<std::vector<std::string>> lines;
};

/// Names stand last, where long ones push nothing out of line and need no cutting.
void write_text(byte_sink& out, table const& from, bool bold) {
  readable_table const shown(from);
  auto const width_of = [](std::string const& text) {
    return text.size() -
           static_cast<std::size_t>(std::count_if(text.begin(), text.end(), is_continuation));
  };
  constexpr std::size_t widest = 60;  // one longer cell must not stretch every line
  std::vector<std::size_t> widths(shown.is_text.size());
  for (auto const& line : shown.lines) {
    for (std::size_t at = 0; at < line.size(); ++at) {
      widths[at] = std::max(widths[at], std::min(width_of(line[at]), widest));
    }
  }
  for (auto const& line : shown.lines) {
    std::string text;
    for (std::size_t at = 1; at < line.size(); ++at) {
      std::string const gap(widths[at] - std::min(widths[at], width_of(line[at])), ' ');
      text += shown.is_text[at] ? fmt::format("{}{}  ", line[at], gap)
                                : fmt::format("{}{}  ", gap, line[at]);
    }
    bool const heading = bold && &line == &shown.lines.front();
    out.write(fmt::format("{}{}{}{}", heading ? "\x1b[1m" : "", text, line[0],
                          heading ? "\x1b[0m\n" : "\n"));
  }
}

/// Text that Markdown shows as it is. Leading spaces stay, for trees.
std::string markdown_text(std::string_view text) {
  std::string safe;
  for (; text.starts_with(' '); text.remove_prefix(1)) safe += "&nbsp;";
  bool is_in_word = false;
  for (char const c : text) {
    if (std::string_view("\\`*_[]|~$").find(c) != std::string_view::npos) safe += '\\';
    safe += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
    // GitHub makes a mention or a link of these whatever the escape, but not across a comment.
    if ((c == '@' || c == '#') && !is_in_word) safe += "<!-- -->";
    is_in_word = std::isalnum(static_cast<unsigned char>(c)) != 0;
  }
  return safe;
}

void write_markdown(byte_sink& out, table const& from) {
  readable_table const shown(from);
  for (auto const& line : shown.lines) {
    for (std::string const& text : line) out.write(fmt::format("| {} ", markdown_text(text)));
    out.write("|\n");
    if (&line != &shown.lines.front()) continue;
    for (bool const is_text : shown.is_text) out.write(is_text ? "|---" : "|--:");
    out.write("|\n");
  }
}

/// Several tables make one, with all their columns and a first one that tells them apart.
void write_csv(byte_sink& out, std::span<table const> tables) {
  std::vector<std::string> keys;
  for (table const& from : tables) {
    for (column const& c : from.columns) {
      if (std::find(keys.begin(), keys.end(), c.key()) == keys.end()) keys.push_back(c.key());
    }
  }
  auto const write_line = [&](std::string_view key, std::vector<std::string> const& fields) {
    std::string line = tables.size() > 1 ? fmt::format("{},", key) : "";
    for (std::string const& text : fields) line.append(text).push_back(',');
    if (!line.empty()) line.back() = '\n';
    out.write(line);
  };
  write_line("table", keys);
  for (table const& from : tables) {
    std::vector<std::string> fields(keys.size());
    std::vector<std::string*> slots;
    for (column const& c : from.columns) {
      auto const at = std::find(keys.begin(), keys.end(), c.key()) - keys.begin();
      slots.push_back(fields.data() + at);
    }
    for (std::vector<cell> const& row : from.rows) {
      for (std::size_t at = 0; at < row.size(); ++at) {
        auto const* const text = std::get_if<std::string>(&row[at]);
        *slots[at] = text != nullptr ? csv_text(*text) : exact_text(row[at]);
      }
      write_line(from.key, fields);
    }
  }
}

/// A table is an array of objects. Several are an object of such arrays.
/// JSON itself allows some characters that a terminal obeys.
std::string printable_json(std::string_view text) {
  std::string const json = json_string(text);
  std::string safe;
  for (char const *at = json.data(), *const end = at + json.size(); at != end;) {
    char const* const start = at;
    auto const code = boost::locale::utf::utf_traits<char>::decode(at, end);
    std::string_view const character(start, at);
    safe += is_control(character) ? fmt::format("\\u{:04x}", code) : character;
  }
  return safe;
}

void write_json(byte_sink& out, std::span<table const> tables) {
  for (table const& from : tables) {
    if (tables.size() > 1) {
      out.write(fmt::format("{}{}:", &from == tables.data() ? "{" : ",\n", json_string(from.key)));
    }
    out.write("[");
    for (std::vector<cell> const& row : from.rows) {
      std::string line = &row == from.rows.data() ? "\n" : ",\n";
      for (std::size_t at = 0; at < row.size(); ++at) {
        line += fmt::format("{}{}\":{}", at == 0 ? "{\"" : ",\"", from.columns[at].key(),
                            json_text(row[at]));
      }
      out.write(line + "}");
    }
    out.write("\n]");
  }
  out.write(tables.size() > 1 ? "}\n" : "\n");
}

}  // namespace

std::string column::key() const {
  return holds<nanoseconds>() ? column_key<nanoseconds>(member) : std::string(member);
}

std::string column::title() const {
  std::string text(member);
  std::replace(text.begin(), text.end(), '_', ' ');
  if (!text.ends_with("percent")) return text;
  text.resize(text.size() - std::string_view("percent").size());
  return fmt::format("{}%", trim(text));
}

std::optional<std::size_t> table::find(std::string_view name) const {
  for (std::size_t at = 0; at < columns.size(); ++at) {
    column const& c = columns[at];
    if (name == c.member || name == c.key() || name == c.title()) return at;
  }
  return std::nullopt;
}

std::vector<std::size_t> table::ranking(std::size_t column, bool descending) const {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return rows[descending ? b : a][column] < rows[descending ? a : b][column];
  });
  return order;
}

void table::select(std::span<std::size_t const> positions) {
  std::vector<std::vector<cell>> kept;
  kept.reserve(positions.size());
  for (std::size_t const at : positions) kept.push_back(std::move(rows[at]));
  rows = std::move(kept);
}

void table::append_columns(table const& more) {
  columns.insert(columns.end(), more.columns.begin(), more.columns.end());
  for (std::size_t at = 0; at < more.rows.size(); ++at) {
    rows[at].insert(rows[at].end(), more.rows[at].begin(), more.rows[at].end());
  }
}

bool table::has_flag(std::string_view name) const {
  std::optional<std::size_t> const at = find(name);
  return at && std::any_of(rows.begin(), rows.end(),
                           [at](auto const& row) { return std::get<flag>(row[*at]).set; });
}

bool table::is_saturated() const {
  return std::any_of(rows.begin(), rows.end(), [](std::vector<cell> const& row) {
    return std::any_of(row.begin(), row.end(), [](cell const& value) {
      auto const* const time = std::get_if<nanoseconds>(&value);
      return time != nullptr && *time == nanoseconds::max();
    });
  });
}

void table::remove_empty_columns() {
  for (auto at = std::ssize(columns); !rows.empty() && at-- > 0;) {
    auto const is_empty = [at](auto const& row) { return row.begin()[at].index() == 0; };
    if (!std::all_of(rows.begin(), rows.end(), is_empty)) continue;
    columns.erase(columns.begin() + at);
    for (std::vector<cell>& row : rows) row.erase(row.begin() + at);
  }
}

void table::place_last(std::string_view name, bool is_needed) {
  auto const at = static_cast<std::ptrdiff_t>(find(name).value_or(0));
  auto const move = [&](auto& items) {
    std::rotate(items.begin() + at, items.begin() + at + 1, items.end());
    if (!is_needed) items.pop_back();
  };
  move(columns);
  std::for_each(rows.begin(), rows.end(), move);
}

std::string json_text(cell const& value) {
  if (std::holds_alternative<std::monostate>(value)) return "null";
  auto const* const number = std::get_if<double>(&value);
  bool const quoted =
      number != nullptr ? !is_finite(*number) : std::holds_alternative<std::string>(value);
  return quoted ? printable_json(exact_text(value)) : exact_text(value);
}

void write_tables(byte_sink& out, std::span<table const> tables, table_format format) {
  if (format == table_format::csv) return write_csv(out, tables);
  if (format == table_format::json) return write_json(out, tables);
  for (table const& from : tables) {
    if (&from != tables.data()) out.write("\n");
    std::string const caption = tables.size() > 1 ? printable(from.caption) : "";
    if (format == table_format::markdown) {
      if (!caption.empty()) out.write(fmt::format("### {}\n\n", markdown_text(caption)));
      write_markdown(out, from);
      for (std::string_view rest = from.footnote; !rest.empty();) {
        std::string_view const line = rest.substr(0, rest.find('\n'));
        out.write(fmt::format("\n{}\n", markdown_text(line)));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      }
    } else {
      if (!caption.empty()) out.write(caption + "\n");
      write_text(out, from, format == table_format::terminal);
      if (!from.footnote.empty()) out.write(from.footnote + "\n");
    }
  }
}

}  // namespace tracelet::analysis
