#pragma once

#include "common/library.hpp"

namespace tracelet::cli {

enum exit_status : int { done = 0, found_difference = 1, failed = 2 };

/// Where a subcommand declares its options. It hides CLI11, which is slow to compile, from all
/// files but one. `names` are as in "-o,--output"; one without a dash is positional.
class option_list {
 public:
  /// Takes the option's text, and throws `std::invalid_argument` with the reason if it is wrong.
  using parser = std::function<void(std::string const&)>;

  /// One option as `--help` shows it.
  struct help {
    std::string names, value_name, text;
    bool required = false;
  };

  virtual ~option_list() = default;

  virtual void flag(std::string const& names, std::string const& text, bool& set) = 0;
  virtual void value(help const& option, parser parse) = 0;
  /// For an option that may be repeated, or a positional one that takes all that remain.
  virtual void values(help const& option, std::vector<std::string>& all) = 0;
  /// For the words behind "--", exactly as they are.
  virtual void rest(help const& option, std::vector<std::string>& all) = 0;
  /// Whether a positional word stands right behind the option's value, as after a shell's pattern.
  virtual void is_followed(std::string const& name, bool& set) = 0;
};

/// One verb of the command. main.cpp lists them.
class subcommand {
 public:
  struct help {
    std::string name, purpose, examples;
  };

  virtual ~subcommand() = default;

  virtual help describe() const = 0;
  virtual void declare(option_list& options) = 0;
  /// An exception's message is printed, and the status is then `failed`.
  virtual exit_status run() = 0;
};

}  // namespace tracelet::cli
