#pragma once

#include "analysis/base/plain_text.hpp"
#include "analysis/export/table.hpp"
#include "analysis/queries/slowest/slow_calls.hpp"
#include "common/console.hpp"

// Slow calls as people read them.
namespace tracelet::cli {

inline void print_line(std::string const& text) { standard_output().write(printable(text) + "\n"); }

inline void print_indented(table const& rows) {
  string_sink all;
  write_tables(all, {&rows, 1}, table_format::text);
  for (std::string_view rest = all.text; !rest.empty();)
    standard_output().write(fmt::format("  {}\n", take_until(rest, '\n')));
}

/// The place to look at, and then the call's own if that is another.
inline std::string source_text(slow_row const& c) {
  if (c.site.empty() || c.site == c.where_site) return c.where_site;
  std::string const own = fmt::format("{} at {}", c.name, c.site);
  return c.where_site.empty() ? own : fmt::format("{}, in {}", c.where_site, own);
}

inline void print_call(slow_call const& call) {
  slow_row const& c = call.row;
  print_line(fmt::format("{}, an excess of {}: {} at {} on {}", readable_text(c.took),
                         readable_text(c.excess), c.name, timestamp_text(c.start.count()),
                         c.thread));
  if (c.args != "{}")
    print_line(fmt::format("  args       {}{}", cut_text(c.args, 400),
                           c.args.size() > 400 ? ellipsis : ""));
  print_line(c.path == c.name
                 ? fmt::format("  where      {} itself, or spread over its spans", c.path)
                 : fmt::format("  where      {}: {} (typical {})", c.path,
                               readable_text(call.where), readable_text(call.where_typical)));
  if (std::string const source = source_text(c); !source.empty())
    print_line("  source     " + source);
  print_line(fmt::format("  cause      {} - {}", c.cause, c.evidence));
  if (!c.elsewhere.empty()) print_line("  elsewhere  " + c.elsewhere);
  print_line("  view       " + c.command);
  if (call.way.empty()) return;
  print_line("");
  for (way_row const& row : call.way) {
    std::string const more = row.thread.empty() ? row.meanwhile : "on " + row.thread;
    print_line(fmt::format("  {:>9} {:>9}  {}{}{}", "+" + readable_text(row.after),
                           readable_text(row.took), row.step, more.empty() ? "" : ", ", more));
  }
}

/// In one cell.
inline std::string way_text(std::vector<way_row> const& way) {
  std::string all;
  for (way_row const& row : way)
    all += fmt::format("{}{} {}", all.empty() ? "" : "; ", row.step, readable_text(row.took));
  return all;
}

}  // namespace tracelet::cli
