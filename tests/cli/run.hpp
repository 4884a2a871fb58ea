#pragma once

#include <map>
#include <string>
#include <vector>

// For tests that run the built command, as a user does.
namespace cli_test {

struct result {
  int status;
  std::string out, err;
};

/// Runs a line of the POSIX shell in a scratch folder, with `tracelet` on the path.
result run(std::string const& line);

/// These take paths from the scratch folder.
void write_file(std::string const& path, std::string const& bytes);
std::string read_file(std::string const& path);
/// `more` is further members of the trace's object, each behind a comma.
inline void write_trace(std::string const& path, std::string const& events,
                        std::string const& more = "") {
  write_file(path, R"({"traceEvents":[)" + events + "]" + more + "}");
}

bool contains(std::string const& text, std::string const& part);

using csv_row = std::map<std::string, std::string>;
std::vector<csv_row> parse_csv(std::string const& text);
/// The rows that a line prints when "--format csv" is added. It must succeed.
std::vector<csv_row> rows_of(std::string const& line);
/// The first row with this name, which must exist.
csv_row row_named(std::vector<csv_row> const& rows, std::string const& name);
/// One column, joined by spaces.
std::string column(std::vector<csv_row> const& rows, std::string const& key);

}  // namespace cli_test
