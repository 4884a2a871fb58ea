// What the journal costs a span, beside a default tracer that keeps its events in memory.

#include "harness/table.hpp"

#include <filesystem>

#include "timing/span_figures.hpp"

namespace {

using namespace bench;

auto running(std::string const& program, std::string const& arguments) {
  return [command = "TRACELET_OUTPUT=spans.json '" + program + "' " + arguments] {
    figures const found = printed_by(command);
    std::filesystem::remove("spans.json.tracelet");
    return found;
  };
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<row> rows;
  auto const add = [&](std::string const& id, std::string const& title, std::string const& words) {
    rows.push_back({id + "_memory", title + ", in memory", running(BENCH_BASELINE, words)});
    rows.push_back(
        {id, "The same in the journal", running(BENCH_PRESENT, words), {1.1, id + "_memory"}});
  };
  add("empty", "An empty span", "empty 1");
  add("empty_threads", "An empty span on two threads", "empty 2");
  add("operator", "An operator", "operator 1");
  add("operator_threads", "An operator on two threads", "operator 2");
  return run({"The default tracer", 9, span_columns(), rows}, argc, argv);
}
