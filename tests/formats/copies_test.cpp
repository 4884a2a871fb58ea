// What the writers and readers use to keep texts, events and stacks.

#include <doctest/doctest.h>

#include <string>
#include <tracelet/base/intern_table.hpp>
#include <tracelet/event/stored_event.hpp>
#include <tracelet/event/thread_stacks.hpp>
#include <vector>

namespace {

using namespace tracelet;
using namespace tracelet::detail;

TEST_CASE("interned texts stay in place while the table grows") {
  scratch memory;
  intern_table table(memory);
  std::string_view const first = table.text(table.intern(0, "first"));
  for (std::uint32_t i = 1; i < 10'000; ++i) REQUIRE(table.intern(0, std::to_string(i)) == i);
  CHECK(first == "first");
  CHECK(table.text(0).data() == first.data());
  CHECK(table.intern(0, "5000", {}, 0) == 5000);
  CHECK(table.intern(1, "5000", {}, table.size()) == intern_table::none);
}

TEST_CASE("a table that is cleared reuses its static area, and a full one says so") {
  std::vector<std::byte> area(32 * 1024);
  scratch memory(area);
  intern_table table(memory);
  for (int i = 0; i < 100'000; ++i) {
    if (table.weight() > 4096) table.clear();
    table.at(0, "name ", std::to_string(i)) = 1;
  }
  CHECK_FALSE(memory.exhausted());
  CHECK(table.intern(0, std::string(area.size(), 'x')) == intern_table::none);
  CHECK(memory.exhausted());
}

TEST_CASE("a stored event outlives its source, and being copied and moved") {
  std::vector<stored_event> kept;
  for (int i = 0; i < 20; ++i) {
    std::string const text(static_cast<std::size_t>(i), 'x');
    field const args[] = {text_field(text, text), integer_field("i", i)};
    stored_event const stored(event{.tid = 3, .name = text, .time_ns = i, .id = 9, .args = args});
    kept.push_back(stored);
  }
  kept.erase(kept.begin());
  for (stored_event const& stored : kept) {
    event const e = stored.view();
    std::string const text(static_cast<std::size_t>(e.time_ns), 'x');
    REQUIRE(e.args.size() == 2);
    CHECK((e.tid == 3 && e.id == 9 && e.name == text && e.category.empty()));
    CHECK((e.args[0].key == text && e.args[0].text == text));
    CHECK(e.args[1].as_integer() == e.time_ns);
  }
}

TEST_CASE("threads' stacks survive any number of switches in a static area") {
  std::vector<std::byte> area(32 * 1024);
  scratch memory(area);
  thread_stacks<std::uint64_t> stacks(memory);
  for (std::uint64_t thread = 0; thread < 50; ++thread) stacks.of(thread).push(thread);
  for (std::uint64_t turn = 0; turn < 10'000; ++turn) {
    std::uint64_t const thread = turn * 7 % 50;
    REQUIRE(stacks.of(thread).size() == 1);
    REQUIRE(stacks.current().back() == thread);
  }
  CHECK_FALSE(memory.exhausted());
}

}  // namespace
