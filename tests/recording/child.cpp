#include "child.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/skip.hpp"

namespace test {
namespace {

namespace fs = std::filesystem;

struct scratch_folder {
  pid_t owner = getpid();
  fs::path path = fs::temp_directory_path() / ("tracelet-test-" + std::to_string(owner));
  ~scratch_folder() {
    if (getpid() == owner) fs::remove_all(path);
  }
} const scratch;

std::string errors_path() { return scratch.path / "stderr"; }

}  // namespace

int outcome::lines_with(std::string const& text) const {
  std::istringstream lines(errors);
  int count = 0;
  for (std::string line; std::getline(lines, line);) {
    count += line.find(text) != std::string::npos ? 1 : 0;
  }
  return count;
}

void enter_empty_folder() {
  fs::remove_all(scratch.path);
  fs::create_directories(scratch.path / "work");
  fs::current_path(scratch.path / "work");
}

pid_t start(std::function<void()> const& body, settings const& given) {
  std::fflush(nullptr);
  if (pid_t const child = fork()) return child;
  for (int const number : {SIGSEGV, SIGABRT, SIGTERM, SIGINT, SIGHUP, SIGILL, SIGFPE})
    signal(number, SIG_DFL);
  alarm(120);
  dup2(open(errors_path().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666), STDERR_FILENO);
  for (char const* const name :
       {"TRACELET", "TRACELET_FILTER", "TRACELET_SCHEDULE", "TRACELET_TENSORS", "TRACELET_SIGNALS",
        "TRACELET_ROTATE", "TRACELET_LIMIT", "RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK",
        "SLURM_PROCID"}) {
    unsetenv(name);
  }
  setenv("TRACELET_OUTPUT", "out.json", 1);
  for (auto const& [name, value] : given) setenv(name.c_str(), value.c_str(), 1);
  [&]() noexcept { body(); }();
  std::exit(0);
}

outcome finish(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), child,
          read_file(errors_path()), WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

outcome run(std::function<void()> const& body, settings const& given) {
  enter_empty_folder();
  outcome result = finish(start(body, given));
  INFO(result.errors);
  REQUIRE(result.exit_code == 0);
  return result;
}

outcome run_program(std::string const& name, std::vector<std::string> const& arguments,
                    settings const& given) {
  return run(
      [&] {
        std::string path = PROGRAMS_DIR "/" + name;
        std::vector<char*> pointers{path.data()};
        for (std::string const& argument : arguments) {
          pointers.push_back(const_cast<char*>(argument.c_str()));
        }
        pointers.push_back(nullptr);
        execv(path.c_str(), pointers.data());
        _exit(127);
      },
      given);
}

void expect(bool holds, char const* what, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d: expected %s\n", line, what);
  _exit(1);
}

std::vector<std::string> files() {
  std::vector<std::string> names;
  for (auto const& entry : fs::recursive_directory_iterator(".")) {
    if (!entry.is_directory()) names.push_back(entry.path().string().substr(2));
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string read_file(std::string const& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void write_file(std::string const& path, std::string const& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

long resident_bytes() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

void expect_resident_below(long limit, int line) {
  if (sanitized) {
    report_skip("limits on resident memory");
  } else {
    expect(resident_bytes() < limit, "less resident memory", line);
  }
}

}  // namespace test
