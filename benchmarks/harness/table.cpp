#include "harness/table.hpp"

#include <benchmark/benchmark.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <optional>

#include "harness/backed_memory.hpp"
#include "harness/markdown.hpp"

namespace bench {
namespace {

[[noreturn]] void run_child(row const& wanted, figures& into) {
  try {
    into = wanted.repeat();
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s: %s\n", wanted.id.c_str(), error.what());
    std::_Exit(EXIT_FAILURE);
  }
  std::_Exit(EXIT_SUCCESS);
}

std::optional<figures> in_fresh_process(row const& wanted) {
  back_memory_if_asked();
  void* const shared =
      ::mmap(nullptr, sizeof(figures), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return {};
  figures& found = *static_cast<figures*>(shared);
  pid_t const child = ::fork();
  if (child == 0) run_child(wanted, found);

  std::optional<figures> result;
  int status = 0;
  if (child > 0 && ::waitpid(child, &status, 0) == child && status == 0) result = found;
  ::munmap(shared, sizeof(figures));
  return result;
}

void add(table const& owner, row const& wanted) {
  auto const repeat = [&](benchmark::State& state) {
    std::optional<figures> found;
    while (state.KeepRunning()) found = in_fresh_process(wanted);
    for (std::size_t i = 0; found && i < owner.columns.size(); ++i) {
      state.counters[owner.columns[i].title] = (*found)[i];
    }
    if (!found) state.SkipWithError("the run failed");
  };
  benchmark::RegisterBenchmark(wanted.id.c_str(), repeat)->Iterations(1);
}

struct collector final : benchmark::BenchmarkReporter {
  explicit collector(table const& wanted) : columns(wanted.columns) {}

  bool ReportContext(Context const& /*context*/) override { return true; }

  void ReportRuns(std::vector<Run> const& runs) override {
    for (Run const& one : runs) {
      if (one.run_type != Run::RT_Iteration) continue;
      outcome& so_far = found[one.run_name.function_name];
      if (one.counters.empty()) {
        failed = so_far.failed = true;
        continue;
      }
      figures& repeat = so_far.repeats.emplace_back();
      for (std::size_t i = 0; i < columns.size(); ++i)
        repeat[i] = one.counters.at(columns[i].title);
    }
  }

  std::vector<column> const& columns;
  outcomes found;
  bool failed = false;
};

}  // namespace

figures printed_by(std::string const& command) {
  std::FILE* const output = ::popen(command.c_str(), "r");
  if (output == nullptr) throw std::runtime_error("cannot run " + command);
  figures found{};
  bool whole = true;
  for (double& figure : found) whole = whole && std::fscanf(output, "%lf", &figure) == 1;
  if (::pclose(output) != 0 || !whole) throw std::runtime_error(command + " failed");
  return found;
}

int run(table const& wanted, int argc, char** argv) {
  // Before the caller's flags, which therefore win.
  std::string repeats = "--benchmark_repetitions=" + std::to_string(wanted.repeats);
  std::string interleaved = "--benchmark_enable_random_interleaving=true";
  std::vector<char*> flags(argv, argv + argc);
  flags.insert(flags.begin() + 1, {repeats.data(), interleaved.data()});
  int count = static_cast<int>(flags.size());
  benchmark::Initialize(&count, flags.data());
  if (benchmark::ReportUnrecognizedArguments(count, flags.data())) return EXIT_FAILURE;

  for (row const& each : wanted.rows) add(wanted, each);
  collector results(wanted);
  if (benchmark::RunSpecifiedBenchmarks(&results) == 0) return EXIT_FAILURE;
  if (!results.found.empty()) print_markdown(wanted, results.found);
  return results.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace bench
