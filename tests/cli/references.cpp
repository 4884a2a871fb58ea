// The command against ONNX Runtime's and PyTorch's own answers, and other tools' traces against a
// plain count. The suite "shared" takes its files from TRACELET_SHARED_DIR.

#include <doctest/doctest.h>
#include <rapidjson/document.h>

#include <cmath>
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include "run.hpp"

namespace {

using namespace cli_test;
namespace fs = std::filesystem;

std::vector<std::string> split(std::string const& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in >> std::ws, part, separator);) {
    parts.push_back(part.substr(0, part.find_last_not_of(' ') + 1));
  }
  return parts;
}

/// A table of the script's, and our names for its columns.
struct script_table {
  std::string heading, ours, columns;
};

// The script's "Group kernel time by operator" has a fault; ops.cpp has the right values.
std::vector<script_table> const script_tables = {
    {"Top expensive kernels", "kernels", "total_us percent calls mean_us name"},
    {"Nodes in the original", "nodes",
     "total_us percent running_percent mean_us calls provider name"},
    {"Top expensive nodes", "top-nodes", "total_us percent mean_us calls provider name"},
    {"Grouped by operator", "operators",
     "total_us percent kernel_us kernel_percent calls mean_kernel_us fence_us name"},
    {"Grouped by provider", "providers", "total_us provider_percent calls mean_us provider name"}};

void check_row(csv_row const& ours, std::vector<std::string> const& keys,
               std::vector<std::string> const& theirs, double calls_per_call) {
  for (std::size_t at = 0; at < keys.size(); ++at) {
    std::string const& key = keys[at];
    INFO(theirs.back(), " ", key);
    if (key == "name" || key == "provider") {
      CHECK(ours.at(key) == theirs.at(at));
    } else if (key.starts_with("mean")) {  // which the script rounds
      CHECK(std::abs(std::stod(ours.at(key)) / calls_per_call - std::stod(theirs.at(at))) < 0.051);
    } else {
      double const scale = key == "calls" ? calls_per_call : 1;
      CHECK(std::stod(ours.at(key)) * scale == std::stod(theirs.at(at)));
    }
  }
}

void check_onnx_runtime(std::string const& trace, fs::path const& answer) {
  bool const kernel_time_only = contains(answer.filename().string(), "kernel_time_only");
  std::string const command =
      "tracelet ops " + trace + (kernel_time_only ? " --kernel-time-only --threshold 0.1" : "");
  // The script counts a node's two fences as calls.
  bool const fences =
      !kernel_time_only && run("gzip -cdf " + trace + " | grep -q _fence_").status == 0;
  std::string const text = read_file(answer.string()) + "\n";
  for (script_table const& table : script_tables) {
    std::vector<csv_row> const ours = rows_of(command + " --table " + table.ours);
    std::size_t const start = std::min(text.find(table.heading), text.size());
    std::vector<std::string> const lines =
        split(text.substr(start, text.find("\n\n", start) - start), '\n');
    constexpr std::size_t heading_lines = 3;
    REQUIRE(ours.size() == (lines.empty() ? 0 : lines.size() - heading_lines));
    for (std::size_t at = 0; at < ours.size(); ++at) {
      std::vector<std::string> const theirs = split(lines[at + heading_lines], '\t');
      // Rows come in the same order, but for ties.
      CHECK(std::stod(ours[at].at("total_us")) == std::stod(theirs.front()));
      check_row(row_named(ours, theirs.back()), split(table.columns, ' '), theirs,
                fences && contains(table.ours, "nodes") ? 3 : 1);
    }
  }
}

void check_pytorch(std::string const& trace, fs::path const& answer) {
  auto const ours =
      rows_of("tracelet summary --category cpu_op,user_annotation --fold-steps " + trace);
  for (csv_row const& theirs : parse_csv(read_file(answer.string()))) {
    std::string const& name = theirs.at("name");
    if (name == "gloo:all_reduce" || name == "[memory]") continue;  // it gives these no self time
    CHECK_MESSAGE(row_named(ours, name).at("self_us") == theirs.at("self_cpu_time_total"), name);
  }
}

/// Returns how many answers the folder has.
int check_answers(fs::path const& folder) {
  int count = 0;
  for (fs::path const& answer : fs::directory_iterator(folder)) {
    std::string const name = answer.filename().string();
    if (!contains(name, ".expected.")) continue;
    CAPTURE(name);
    std::string const trace = "'" + (folder / name.substr(0, name.find('.'))).string() + "'.json*";
    (answer.extension() == ".txt" ? check_onnx_runtime : check_pytorch)(trace, answer);
    ++count;
  }
  return count;
}

TEST_CASE("the answers are those of ONNX Runtime and PyTorch") {
  CHECK(check_answers(TRACELET_TEST_DATA) == 5);
}

TEST_CASE("so they are on more traces" * doctest::test_suite("shared")) {
  CHECK(check_answers(TRACELET_SHARED_DIR "/traces/generated") >= 10);
}

void check_span_count(std::string const& trace) {
  CAPTURE(trace);
  rapidjson::Document json;
  REQUIRE_FALSE(json.Parse(run("gzip -cdf " + trace).out.c_str()).HasParseError());
  std::map<bool, long> theirs, ours;  // by whether they are async
  for (auto const& e : (json.IsArray() ? json : json["traceEvents"]).GetArray()) {
    std::string const phase = e["ph"].GetString();
    bool const made_up = e.HasMember("args") && e["args"].HasMember("avg ms");
    if (contains("XBb", phase) && !made_up) ++theirs[phase == "b"];
  }
  for (csv_row const& row : rows_of("tracelet summary " + trace)) {
    ours[row.at("async") == "true"] += std::stol(row.at("calls"));
  }
  CHECK(ours == theirs);
  CHECK(rows_of("tracelet convert -o - " + trace + " | tracelet summary -") ==
        rows_of("tracelet summary " + trace));
}

TEST_CASE("other tools' traces read, and survive a conversion" * doctest::test_suite("shared")) {
  int count = 0;
  for (char const* const folder : {"generated", "public"}) {
    for (fs::path const& file :
         fs::directory_iterator(fs::path(TRACELET_SHARED_DIR "/traces") / folder)) {
      if (file.extension() != ".json" && file.extension() != ".gz") continue;
      check_span_count("'" + file.string() + "'");
      ++count;
    }
  }
  CHECK(count >= 18);
}

TEST_CASE("nothing is doubled silently" * doctest::test_suite("shared")) {
  std::string const command = "tracelet summary '" TRACELET_SHARED_DIR "/traces/";
  result const clang = run(command + "generated/clang_time_trace.json'");
  CHECK_FALSE(contains(clang.out, "Total "));
  CHECK(contains(clang.err, "made-up totals"));
  CHECK(contains(run(command + "public/mxnet_gpu_mnist.json'").err, "both thread and async"));
}

}  // namespace
