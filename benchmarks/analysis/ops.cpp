// What `tracelet ops` and `tracelet summary` cost beyond parsing, on a generated profile in ONNX
// Runtime's layout. The argument is the profile's size in MB.

#include <benchmark/benchmark.h>
#include <rapidjson/filereadstream.h>
#include <rapidjson/reader.h>

#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <tracelet/analysis/trace_summary.hpp>
#include <vector>

#include "ops/operator_tables.hpp"

namespace {

/// A file of runs of a 300-node model, which is removed again.
class profile {
 public:
  explicit profile(std::int64_t megabytes) : out_(path_, std::ios::binary) {
    out_ << "[\n";
    span("Session", "session_initialization", 0, now_us_) << "}}";
    while (out_ && out_.tellp() < megabytes * 1'000'000) {
      std::uint64_t const start_us = now_us_;
      for (unsigned index = 0; index < 300; ++index) node(index);
      out_ << ",\n";
      span("Session", "model_run", start_us, now_us_ - start_us) << "}}";
      ++runs_;
    }
    out_ << "\n]\n";
    out_.close();
  }
  profile(profile const&) = delete;
  profile& operator=(profile const&) = delete;
  ~profile() { std::remove(path_.c_str()); }

  std::string const& path() const { return path_; }
  std::uint64_t runs() const { return runs_; }

 private:
  std::ostream& span(char const* category, std::string const& name, std::uint64_t start_us,
                     std::uint64_t duration_us) {
    return out_ << R"({"cat" : ")" << category << R"(","pid" :4242,"tid" :4242,"dur" :)"
                << duration_us << R"(,"ts" :)" << start_us << R"(,"ph" : "X","name" :")" << name
                << R"(","args" : {)";
  }

  void node(unsigned index) {
    char const* const operators[] = {"MatMul", "Add", "Softmax", "Gelu", "Transpose", "Reshape"};
    std::string const op = operators[index % std::size(operators)];
    std::string const name = "/encoder/layer." + std::to_string(index) + "/" + op;
    std::uint64_t const duration_us = 5 + random_() % 200;
    out_ << ",\n";
    span("Node", name + "_fence_before", now_us_, 0) << R"("op_name" : ")" << op << "\"}},\n";
    span("Node", name + "_kernel_time", now_us_ + 1, duration_us)
        << R"("thread_scheduling_stats" : "","output_type_shape" : [{"float":[1,128,768]}],)"
        << R"("output_size" : "393216","parameter_size" : "2359296","activation_size" : "393216",)"
        << R"("node_index" : ")" << index
        << R"(","input_type_shape" : [{"float":[1,128,768]},{"float":[768,768]}],)"
        << R"("provider" : "CPUExecutionProvider","op_name" : ")" << op << "\"}},\n";
    now_us_ += duration_us + 3;
    span("Node", name + "_fence_after", now_us_ - 1, 0) << R"("op_name" : ")" << op << "\"}}";
  }

  std::string path_ = (std::filesystem::temp_directory_path() /
                       ("tracelet-profile-" + std::to_string(std::random_device()()) + ".json"))
                          .string();
  std::ofstream out_;
  std::minstd_rand random_{1};
  std::uint64_t now_us_ = 1000, runs_ = 0;
};

/// The floor: RapidJSON's SAX reader with its default flags and a handler that does nothing.
bool parse_only(profile const& file) {
  std::FILE* const in = std::fopen(file.path().c_str(), "rb");
  if (in == nullptr) return false;
  std::vector<char> block(64 * 1024);
  rapidjson::FileReadStream stream(in, block.data(), block.size());
  rapidjson::BaseReaderHandler<> nothing;
  bool const parsed = !rapidjson::Reader().Parse(stream, nothing).IsError();
  std::fclose(in);
  return parsed;
}

bool ops(profile const& file) {
  using namespace tracelet::cli;
  operator_spans spans(0);
  tracelet::read_trace(file.path(), spans, operator_spans::needed_input());
  operator_tables const views(spans);
  return views.nodes(false).back().calls == file.runs() && views.operators().size() == 6 &&
         views.providers().size() == 6;
}

bool summary(profile const& file) {
  return tracelet::trace_summary({file.path()}).rows().front().calls == file.runs();
}

/// Of the whole process so far, so run one benchmark at a time to compare it. 0 if not on Linux.
double peak_megabytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

// The two take turns and are timed in CPU time, so that a busy machine slows both alike.
void against_parsing(benchmark::State& state, bool (*job)(profile const&)) {
  profile const file(state.range(0));
  auto const seconds = [&](bool (*work)(profile const&)) {
    std::clock_t const start = std::clock();
    if (!work(file)) state.SkipWithError("the result is wrong");
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  double floor_s = 0, job_s = 0;
  while (state.KeepRunning()) {
    floor_s += seconds(parse_only);
    job_s += seconds(job);
  }
  state.counters["parse_s"] = {floor_s, benchmark::Counter::kAvgIterations};
  state.counters["job_s"] = {job_s, benchmark::Counter::kAvgIterations};
  state.counters["ratio"] = job_s / floor_s;
  state.counters["peak_MB"] = peak_megabytes();
}

BENCHMARK_CAPTURE(against_parsing, ops, ops)->Arg(150)->Iterations(5);
BENCHMARK_CAPTURE(against_parsing, summary, summary)->Arg(150)->Iterations(5);
BENCHMARK_CAPTURE(against_parsing, ops, ops)->Arg(1500)->Iterations(3);
BENCHMARK_CAPTURE(against_parsing, summary, summary)->Arg(1500)->Iterations(3);

}  // namespace

BENCHMARK_MAIN();
