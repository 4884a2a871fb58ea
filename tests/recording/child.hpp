#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

// Each test records in a process of its own, so that its tracers are fresh, and settings, signals
// and exit are the real ones.
namespace test {

using settings = std::map<std::string, std::string>;

struct outcome {
  int exit_code = -1;  // or 128 plus the signal
  pid_t pid = 0;
  std::string errors;  // all of stderr
  int signal = 0;      // that ended it

  /// How many lines of stderr hold `text`.
  int lines_with(std::string const& text) const;
};

/// Makes the working folder an empty one.
void enter_empty_folder();

/// Starts a child in the present folder, with TRACELET_OUTPUT=out.json unless `given` has that. It
/// ends by `exit(0)`, and is killed if it hangs.
pid_t start(std::function<void()> const& body, settings const& given = {});
outcome finish(pid_t child);

/// Both, in an empty folder. The child must exit with 0.
outcome run(std::function<void()> const& body, settings const& given = {});
/// The same for one of the programs built beside the tests.
outcome run_program(std::string const& name, std::vector<std::string> const& arguments = {},
                    settings const& given = {});

/// For a child, where doctest's assertions would not be seen.
void expect(bool holds, char const* what, int line);
#define EXPECT(...) ::test::expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __LINE__)

/// The files below the working folder, sorted.
std::vector<std::string> files();
std::string read_file(std::string const& path);
void write_file(std::string const& path, std::string const& bytes);

/// The bytes of this process that are in memory.
long resident_bytes();
/// For a child. It is reported as skipped under a sanitizer, whose own memory would count.
void expect_resident_below(long limit, int line);
#define EXPECT_RESIDENT_BELOW(limit) ::test::expect_resident_below(limit, __LINE__)

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(TEST_SANITIZED)
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

#if defined(__SANITIZE_THREAD__) || defined(TEST_THREAD_SANITIZED)
inline constexpr bool thread_sanitized = true;
#else
inline constexpr bool thread_sanitized = false;
#endif

/// UndefinedBehaviorSanitizer opens a pipe to check a virtual call, and reports a fault if it
/// cannot.
inline constexpr bool needs_descriptors = sanitized && !thread_sanitized;

/// Leaves TRACELET_OUTPUT unset.
inline settings const no_output_setting{{"TRACELET_OUTPUT", ""}};

}  // namespace test
