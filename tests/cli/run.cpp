#include "run.hpp"

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace cli_test {
namespace {

namespace fs = std::filesystem;

fs::path const& scratch() {
  static struct folder {
    folder() { fs::create_directories(path); }
    ~folder() { fs::remove_all(path); }
    fs::path path =
        fs::temp_directory_path() / ("tracelet-" + std::to_string(std::random_device()()));
  } const made;
  return made.path;
}

std::vector<std::vector<std::string>> split_csv(std::string const& text) {
  std::vector<std::vector<std::string>> lines = {{""}};
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    char const c = text[at];
    if (c == '"' && !(quoted && text[at + 1] == '"')) {
      quoted = !quoted;
    } else if (c == ',' && !quoted) {
      lines.back().emplace_back();
    } else if (c == '\n' && !quoted) {
      lines.push_back({""});
    } else if (c != '\r' || quoted) {
      lines.back().back() += c;
      if (c == '"') ++at;
    }
  }
  lines.pop_back();
  return lines;
}

}  // namespace

result run(std::string const& line) {
  write_file(".script", "PATH='" TRACELET_COMMAND_DIR "':$PATH\n" + line + "\n");
  std::string const call =
      "cd '" + scratch().string() + "' && sh .script </dev/null >.out 2>.err; echo $? >.status";
  REQUIRE(std::system(call.c_str()) == 0);
  return {std::stoi(read_file(".status")), read_file(".out"), read_file(".err")};
}

void write_file(std::string const& path, std::string const& bytes) {
  std::ofstream(scratch() / path, std::ios::binary) << bytes;
}

std::string read_file(std::string const& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(scratch() / path, std::ios::binary).rdbuf();
  return bytes.str();
}

bool contains(std::string const& text, std::string const& part) {
  return text.find(part) != std::string::npos;
}

std::vector<csv_row> parse_csv(std::string const& text) {
  auto const lines = split_csv(text);
  std::vector<csv_row> rows;
  for (std::size_t line = 1; line < lines.size(); ++line) {
    REQUIRE(lines[line].size() == lines[0].size());
    csv_row& row = rows.emplace_back();
    for (std::size_t at = 0; at < lines[0].size(); ++at) row[lines[0][at]] = lines[line][at];
  }
  return rows;
}

std::vector<csv_row> rows_of(std::string const& line) {
  result const done = run(line + " --format csv");
  REQUIRE_MESSAGE(done.status == 0, done.err);
  return parse_csv(done.out);
}

csv_row row_named(std::vector<csv_row> const& rows, std::string const& name) {
  for (csv_row const& row : rows) {
    if (row.at("name") == name) return row;
  }
  FAIL("no row is named ", name);
  return {};
}

std::string column(std::vector<csv_row> const& rows, std::string const& key) {
  std::string text;
  for (csv_row const& row : rows) text += (&row == rows.data() ? "" : " ") + row.at(key);
  return text;
}

}  // namespace cli_test
