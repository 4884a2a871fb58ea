#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tracelet/analysis/cell_text.hpp>
#include <tracelet/analysis/csv.hpp>
#include <tracelet/analysis/table.hpp>
#include <tracelet/output/byte_sink.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// `terminal` is `text` with bold headings.
enum class table_format : std::uint8_t { text, terminal, markdown, csv, json };

constexpr bool is_for_people(table_format format) noexcept {
  return format != table_format::csv && format != table_format::json;
}

/// A table as people see it: a line of titles, then the rows, with marks behind the names.
struct readable_table {
  explicit readable_table(table const& from) : lines(from.rows.size() + 1) {
    for (std::size_t at = 0; at < from.columns.size(); ++at) {
      column const& c = from.columns[at];
      if (!c.holds<mark>()) {
        is_text.push_back(c.holds<std::string>());
        lines[0].push_back(c.title());
      }
      for (std::size_t row = 0; row < from.rows.size(); ++row) {
        cell const& value = from.rows[row][at];
        if (!c.holds<mark>()) lines[row + 1].push_back(readable_text(value));
        auto const* const flag = std::get_if<mark>(&value);
        if (flag != nullptr && flag->set) lines[row + 1][0] += join({" [", c.title(), "]"});
      }
    }
  }

  std::vector<bool> is_text;
  std::vector<std::vector<std::string>> lines;
};

/// Names stand last, where long ones push nothing out of line and need no cutting.
inline void write_text(byte_sink& out, table const& from, bool bold) {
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
      text += shown.is_text[at] ? join({line[at], gap, "  "}) : join({gap, line[at], "  "});
    }
    bool const heading = bold && &line == &shown.lines.front();
    out.write(join({heading ? "\x1b[1m" : "", text, line[0], heading ? "\x1b[0m\n" : "\n"}));
  }
}

/// Text that Markdown shows as it is. Leading spaces stay, for trees.
inline std::string markdown_text(std::string_view text) {
  std::string safe;
  for (; text.starts_with(' '); text.remove_prefix(1)) safe += "&nbsp;";
  for (char const c : text) {
    if (std::string_view("\\`*_[]|~$").find(c) != std::string_view::npos) safe += '\\';
    safe += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : std::string(1, c);
  }
  return safe;
}

inline void write_markdown(byte_sink& out, table const& from) {
  readable_table const shown(from);
  for (auto const& line : shown.lines) {
    for (std::string const& text : line) out.write(join({"| ", markdown_text(text), " "}));
    out.write("|\n");
    if (&line != &shown.lines.front()) continue;
    for (bool const is_text : shown.is_text) out.write(is_text ? "|---" : "|--:");
    out.write("|\n");
  }
}

/// Several tables make one, with all their columns and a first one that tells them apart.
inline void write_csv(byte_sink& out, std::span<table const> tables) {
  std::vector<std::string> keys;
  for (table const& from : tables) {
    for (column const& c : from.columns) {
      if (std::find(keys.begin(), keys.end(), c.key()) == keys.end()) keys.push_back(c.key());
    }
  }
  auto const write_line = [&](std::string_view key, std::vector<std::string> const& fields) {
    std::string line = tables.size() > 1 ? join({key, ","}) : "";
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

inline std::string json_text(cell const& value) {
  if (std::holds_alternative<std::monostate>(value)) return "null";
  auto const* const number = std::get_if<double>(&value);
  bool const quoted =
      number != nullptr ? !is_finite(*number) : std::holds_alternative<std::string>(value);
  return quoted ? json_string(exact_text(value)) : exact_text(value);
}

/// A table is an array of objects. Several are an object of such arrays.
inline void write_json(byte_sink& out, std::span<table const> tables) {
  for (table const& from : tables) {
    if (tables.size() > 1) {
      out.write(join({&from == tables.data() ? "{" : ",\n", json_string(from.key), ":"}));
    }
    out.write("[");
    for (std::vector<cell> const& row : from.rows) {
      std::string line = &row == from.rows.data() ? "\n" : ",\n";
      for (std::size_t at = 0; at < row.size(); ++at) {
        line += join({at == 0 ? "{\"" : ",\"", from.columns[at].key(), "\":", json_text(row[at])});
      }
      out.write(line + "}");
    }
    out.write("\n]");
  }
  out.write(tables.size() > 1 ? "}\n" : "\n");
}

/// Captions are shown if there are several tables. Programs get neither them nor footnotes.
inline void write_tables(byte_sink& out, std::span<table const> tables, table_format format) {
  if (format == table_format::csv) return write_csv(out, tables);
  if (format == table_format::json) return write_json(out, tables);
  for (table const& from : tables) {
    if (&from != tables.data()) out.write("\n");
    std::string const caption = tables.size() > 1 ? printable(from.caption) : "";
    if (format == table_format::markdown) {
      if (!caption.empty()) out.write(join({"### ", markdown_text(caption), "\n\n"}));
      write_markdown(out, from);
      for (std::string_view rest = from.footnote; !rest.empty();) {
        std::string_view const line = rest.substr(0, rest.find('\n'));
        out.write(join({"\n", markdown_text(line), "\n"}));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      }
    } else {
      if (!caption.empty()) out.write(caption + "\n");
      write_text(out, from, format == table_format::terminal);
      if (!from.footnote.empty()) out.write(from.footnote + "\n");
    }
  }
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
