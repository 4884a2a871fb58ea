// Traces that are given one path, and descriptors that the host uses too.

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "support.hpp"

namespace test {
namespace {

using streamed = tracer<storage::streaming<>, output::binary<>>;

lines names_in_all_files() {
  lines all;
  for (std::string const& path : files()) {
    for (std::string const& name : trace_file(path).names()) all.push_back(name);
  }
  std::sort(all.begin(), all.end());
  return all;
}

TEST_CASE_TEMPLATE(
    "workers that were forked before the first use, and end at once, each get a file", T, plain,
    tracer<storage::mapped<>>, streamed) {
  run([] {
    int ready[2]{}, go[2]{};
    char byte = 0;
    EXPECT(pipe(ready) == 0 && pipe(go) == 0);
    for (int worker = 0; worker < 4; ++worker) {
      if (fork() != 0) continue;
      TRACELET_INSTANT(T, "worker");
      close(go[1]);
      EXPECT(write(ready[1], &byte, 1) == 1 && read(go[0], &byte, 1) == 0);
      std::exit(0);
    }
    TRACELET_INSTANT(T, "parent");
    for (int worker = 0; worker < 4; ++worker) EXPECT(read(ready[0], &byte, 1) == 1);
    close(go[1]);
    while (wait(nullptr) > 0) continue;
  });
  CHECK(names_in_all_files() == lines{"parent", "worker", "worker", "worker", "worker"});
}

TEST_CASE("a stream that goes back to an earlier path keeps the earlier file") {
  run(
      [] {
        for (char const* const path : {"a.tracelet", "b.tracelet", "a.tracelet"}) {
          streamed::set_output(path);
          TRACELET_SCOPE_DYNAMIC(streamed, path);
        }
      },
      no_output_setting);
  CHECK(files() == lines{"a-2.tracelet", "a.tracelet", "b.tracelet"});
  CHECK(names_in_all_files() == lines{"a.tracelet", "a.tracelet", "b.tracelet"});
}

TEST_CASE_TEMPLATE("dumps to a pattern never replace each other", T, plain, streamed) {
  run([] {
    record_numbered<T>(1);
    for (char const* const pattern : {"n{n}.x", "at-{time}.x", "folder/"}) {
      for (int i = 0; i < 3; ++i) EXPECT(T::dump(pattern));
    }
  });
  CHECK(files().size() == 10);
}

TEST_CASE("the final trace replaces a dump to its own path") {
  run([] {
    record_numbered<plain>(1);
    EXPECT(plain::dump("out.json"));
    record_numbered<plain>(1);
  });
  CHECK(names_in_all_files() == lines{"work", "work"});
  CHECK(files() == lines{"out.json"});
}

TEST_CASE("a stream does not write to a descriptor that the host closed and took again") {
  outcome const result = run([] {
    record_numbered<streamed>(1);
    // In one step each, so that the stream's thread never finds them closed.
    int const own = open("own.txt", O_WRONLY | O_CREAT, 0666);
    for (int number = 3; number < 64; ++number) dup2(own, number);
    record_numbered<streamed>(1);
    EXPECT(streamed::shutdown());
    for (int number = 3; number < 64; ++number) EXPECT(fcntl(number, F_GETFD) != -1);
  });
  CHECK(read_file("own.txt").empty());
  CHECK(result.lines_with("cannot write") == 0);
  CHECK(count_of(trace_file()) == 2);
}

TEST_CASE("a trace on a redirected standard output is not overwritten by what follows") {
  run([] {
    dup2(open("log", O_WRONLY | O_CREAT, 0666), STDOUT_FILENO);
    EXPECT(plain::dump("/dev/stdout") && write(STDOUT_FILENO, "after", 5) == 5);
  });
  CHECK(read_file("log").starts_with("{"));
  CHECK(read_file("log").ends_with("}\nafter"));
}

}  // namespace
}  // namespace test
