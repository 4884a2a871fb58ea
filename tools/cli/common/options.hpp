#pragma once

#include <tracelet/analysis/summary_options.hpp>

#include "analysis/model/selection_text.hpp"
#include "analysis/queries/selected_trace.hpp"
#include "common/subcommand.hpp"

namespace tracelet::cli {

// Parsers for `option_list::value`. Each stores into its argument.

option_list::parser text_into(std::string& text);
/// An output's path, in which "~/" is the home folder.
option_list::parser path_into(std::string& path);
option_list::parser choice_into(std::string& choice, std::vector<std::string> allowed);
option_list::parser count_into(std::uint64_t& count);
option_list::parser real_into(double& number, double least, double most);
/// A number from 0 up, with or without its "%".
option_list::parser percent_into(double& percent, double most);
/// A time with a unit, such as "1.5s" or "200us".
option_list::parser time_into(std::int64_t& time_ns);

/// --from, --to and --last.
class window_options : public window_text {
 public:
  void declare(option_list& options);
};

/// --name.
class name_option {
 public:
  void declare(option_list& options);
  std::vector<std::string> get() const;

 private:
  std::vector<std::string> lists_;
};

/// The options that select spans.
class selection_options {
 public:
  void declare(option_list& options);
  summary_options get() const;

 protected:
  summary_options selection_;

 private:
  std::vector<std::string> category_lists_, arguments_;
  name_option names_;
  window_options window_;
};

/// Those, and the options that put the spans of any number of traces into rows.
class grouping_options : public selection_options {
 public:
  void declare(option_list& options);
  run_reading reading() const { return {get(), static_cast<std::size_t>(jobs_), device_time_}; }
  /// The options that would give this reading.
  std::string text() const;

 private:
  std::uint64_t jobs_ = 0;
  bool device_time_ = false;
};

}  // namespace tracelet::cli
