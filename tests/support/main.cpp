// doctest's own main succeeds if no case ran, and counts skipped cases with those filtered out.

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <iterator>
#include <span>
#include <string_view>

#include "skip.hpp"

namespace {

constexpr int all_skipped = 77;

bool is_surveying = false;
unsigned selected = 0;
unsigned skipped = 0;

struct survey_listener final : doctest::IReporter {
  explicit survey_listener(doctest::ContextOptions const&) {}

  void report_query(doctest::QueryData const& query) override {
    if (!is_surveying) return;
    selected = query.num_data;
    for (doctest::TestCaseData const* const found : std::span(query.data, query.num_data)) {
      if (!found->m_skip) continue;
      // Without a template's arguments, which each compiler spells in its own way.
      std::string_view const name = found->m_name;
      test::report_skip(name.ends_with('>') ? name.substr(0, name.find('<')) : name);
      ++skipped;
    }
  }

  void test_run_start() override {}
  void test_run_end(doctest::TestRunStats const&) override {}
  void test_case_start(doctest::TestCaseData const&) override {}
  void test_case_reenter(doctest::TestCaseData const&) override {}
  void test_case_end(doctest::CurrentTestCaseStats const&) override {}
  void test_case_exception(doctest::TestCaseException const&) override {}
  void test_case_skipped(doctest::TestCaseData const&) override {}
  void subcase_start(doctest::SubcaseSignature const&) override {}
  void subcase_end() override {}
  void log_assert(doctest::AssertData const&) override {}
  void log_message(doctest::MessageData const&) override {}
};

/// Counts the cases that the filters select, and names those of them that are marked to be skipped.
void survey(int argc, char** argv) {
  doctest::Context context(argc, argv);
  if (context.shouldExit()) return;
  char const* const options[] = {"--list-test-cases", "--no-skip", "--quiet"};
  context.applyCommandLine(std::size(options), options);
  is_surveying = true;
  context.run();
  is_surveying = false;
}

}  // namespace

int main(int argc, char** argv) {
  doctest::registerReporter<survey_listener>("survey", 0, false);
  survey(argc, argv);

  doctest::Context context(argc, argv);
  int const status = context.run();
  if (status != 0 || context.shouldExit()) return status;
  if (selected == 0) {
    std::puts("No test case matches the filters.");
    return 1;
  }
  return skipped == selected ? all_skipped : 0;
}
