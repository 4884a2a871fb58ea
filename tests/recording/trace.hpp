#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <map>
#include <ostream>
#include <string>
#include <vector>

namespace test {

using lines = std::vector<std::string>;

struct item {
  char phase = 0;
  std::string name, category, id;
  std::string args;                                        // as JSON, or empty
  std::int64_t pid = 0, tid = 0, start = 0, duration = 0;  // in nanoseconds

  /// An argument that is a number.
  std::int64_t number(std::string const& key) const;
  bool unfinished() const { return args.find("\"tracelet.unfinished\":true") != std::string::npos; }
};

/// A trace that passed a strict JSON parser. Binary and mapped files, and images, are made JSON
/// first.
struct trace_file {
  explicit trace_file(std::string const& path = "out.json");

  std::vector<item> items;   // in the file's order; an async pair is one item, with phase 'b'
  std::vector<item> delays;  // the tracer's own spans, which a busy machine may cause at any time
  std::map<std::int64_t, std::string> thread_names;
  std::map<std::string, std::string> other;  // as JSON: the top-level keys, and those of otherData
  std::int64_t dropped = 0, overwritten = 0;

  std::vector<item> named(std::string const& name) const;
  /// The one item of this name.
  item only(std::string const& name) const;
  /// All items' names, sorted.
  lines names() const;
  /// "name start+duration args" for all items, sorted.
  lines timeline() const;
  /// Whether no two spans of a thread overlap in part.
  bool nests() const;
};

/// How many spans a Perfetto file has, by a reader of its own.
int count_perfetto_spans(std::string const& path);

}  // namespace test

template <>
struct doctest::StringMaker<test::lines> {
  static String convert(test::lines const& all) {
    std::string text;
    for (std::string const& line : all) text += "\n    " + line;
    return (text + "\n").substr(0, 4000).c_str();
  }
};
