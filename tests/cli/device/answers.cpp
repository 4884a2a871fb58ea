// `tracelet gpu` against the exact answers for real PyTorch traces.

#include <doctest/doctest.h>
#include <rapidjson/document.h>

#include <cmath>
#include <filesystem>

#include "run.hpp"

namespace {

using namespace cli_test;

void check_time(std::string const& text_us, rapidjson::Value const& answer_ns) {
  CHECK(std::llround(std::stod(text_us) * 1000) == answer_ns.GetInt64());
}

void check_totals(std::vector<csv_row> const& rows, rapidjson::Value const& answers) {
  CHECK(rows.size() == answers.MemberCount());
  for (csv_row const& row : rows) {
    std::string name = row.at("name");
    if (row.contains("in_operator"))
      name += " in " + row.at("in_operator") + " in " + row.at("in_annotation");
    REQUIRE_MESSAGE(answers.HasMember(name.c_str()), name);
    CHECK(std::stoll(row.at("calls")) == answers[name.c_str()]["count"].GetInt64());
    check_time(row.at("total_us"), answers[name.c_str()]["ns"]);
  }
}

TEST_CASE("gpu gives the reference answers to the nanosecond" * doctest::test_suite("shared")) {
  std::filesystem::path const traces = TRACELET_SHARED_DIR "/traces";
  for (std::string const name :
       {"cuda_alexnet", "ddp_a100", "graphs_a100", "nccl_rank0", "nccl_rank1"}) {
    CAPTURE(name);
    rapidjson::Document answer;
    answer.Parse(
        read_file(traces / "gpu-answers" / ("kineto_" + name + ".reference.json")).c_str());
    std::string const path = traces / "public" / ("kineto_" + name + ".json.gz");
    auto const table = [&](std::string const& key) {
      return rows_of("tracelet gpu '" + path + "' --table " + key);
    };

    csv_row const time = table("time").at(0);
    for (std::string const key : {"span", "busy", "idle", "compute", "memory", "communication"})
      check_time(time.at(key + "_us"), answer[(key + "_ns").c_str()]);
    check_time(time.at("overlap_us"), answer["communication_under_compute_ns"]);

    std::vector<csv_row> const streams = table("idle");
    CHECK(streams.size() == answer["streams"].MemberCount());
    long long overlap_ns = 0;
    for (csv_row const& row : streams) {
      auto const& own =
          answer["streams"][row.at("name").substr(row.at("name").rfind(' ') + 1).c_str()];
      for (std::string const key : {"host_wait", "other"})
        check_time(row.at(key + "_us"), own[(key + "_ns").c_str()]);
      overlap_ns += std::llround(std::stod(row.at("kernel_wait_us")) * 1000) -
                    own["kernel_wait_ns"].GetInt64();
    }
    // The reference counts an overlap as a negative gap, so that its causes do not add up.
    CHECK(overlap_ns == (name == "graphs_a100" ? 2000 : 0));
    check_totals(table("operators"), answer["by_operator"]);
    check_totals(table("annotations"), answer["by_annotation"]);
    check_totals(table("kernels"), answer["by_name"]);
    check_totals(table("syncs"), answer["syncs"]);
    long long delay_ns = 0;
    for (csv_row const& row : table("launches"))
      delay_ns += std::llround(std::stod(row.at("total_delay_us")) * 1000);
    CHECK(delay_ns == answer["launch_delay"]["sum_ns"].GetInt64());
  }
}

}  // namespace
