#pragma once

#include <tracelet/analysis/summary_options.hpp>
#include <tracelet/base/glob.hpp>

#include "analysis/base/value_text.hpp"
#include "analysis/dialects/source_sites.hpp"

// What the options mean for one name or category, to a model and to a stream of events alike.
namespace tracelet::analysis {

inline std::vector<group_key> keys_of(summary_options const& options) {
  std::vector<group_key> keys = {{options.by, options.argument}};
  keys.insert(keys.end(), options.then_by.begin(), options.then_by.end());
  return keys;
}

inline bool groups_by(summary_options const& options, group_by by) {
  return options.by == by || std::any_of(options.then_by.begin(), options.then_by.end(),
                                         [by](group_key const& key) { return key.by == by; });
}

/// Whether anything but a window is selected.
inline bool picks_spans(summary_options const& options) noexcept {
  return !options.names.empty() || !options.categories.empty() || options.skip_steps != 0 ||
         !options.where.empty();
}

inline bool is_whole_trace(summary_options const& options) noexcept {
  return options.window == time_window() && !picks_spans(options);
}

/// An event's category may be a list, such as "gpu,debug". With nothing wanted, all are.
inline bool in_categories(std::string_view list, std::span<std::string const> wanted) {
  bool is_found = wanted.empty();
  do {
    is_found = is_found || std::count(wanted.begin(), wanted.end(), take_until(list, ',')) != 0;
  } while (!is_found && !list.empty());
  return is_found;
}

/// A name that merely looks like a glob, such as "[memory]", matches itself too.
inline bool matches_name(std::string_view glob, std::string_view name) noexcept {
  return glob == name || (is_valid_glob(glob) && matches_glob(glob, name));
}

/// A span's name. As in a filter, a function also goes by its own, such as "get" for "Cache::get".
class known_name {
 public:
  known_name(std::string_view name, source_sites const& sites)
      : name_(name), own_(sites.own_name(name)) {}

  bool matches(std::string_view glob) const noexcept {
    // An overload's name goes on behind its own.
    std::string_view const usual = name_.substr(0, name_.find('(', name_.find(own_) + own_.size()));
    return matches_name(glob, name_) ||
           (own_ != name_ && (matches_name(glob, own_) || matches_name(glob, usual)));
  }

 private:
  std::string_view name_, own_;
};

/// Whether the glob may prove to match, once the trace has said which names are functions'.
inline bool may_match(std::string_view glob, std::string_view name) {
  return contains(name, glob) || matches_name(fmt::format("*{}*", glob), name);
}

/// As in a filter, a glob that starts with "-" excludes, and with no other all the rest pass.
inline bool in_names(known_name name, std::span<std::string const> globs) noexcept {
  bool has_inclusion = false, is_included = false;
  for (std::string_view const glob : globs) {
    if (!glob.starts_with('-')) {
      has_inclusion = true;
      is_included = is_included || name.matches(glob);
    } else if (name.matches(glob.substr(1))) {
      return false;
    }
  }
  return is_included || !has_inclusion;
}

inline bool has_argument(field_list args, argument_value const& wanted) {
  field const* const found = find_field(args, wanted.key);
  return found != nullptr && value_text(args, *found) == wanted.value;
}

/// For each key, one of its values.
inline bool has_arguments(field_list args, std::span<argument_value const> wanted) {
  return std::all_of(wanted.begin(), wanted.end(), [&](argument_value const& one) {
    return std::any_of(wanted.begin(), wanted.end(), [&](argument_value const& other) {
      return other.key == one.key && has_argument(args, other);
    });
  });
}

/// "ProfilerStep#7" becomes "ProfilerStep*", as in PyTorch's own tables.
inline std::string fold_step(std::string_view name) {
  std::size_t const last = name.find_last_not_of("0123456789");
  bool const numbered = last != name.npos && name[last] == '#' && !name.ends_with('#');
  return numbered ? std::string(name.substr(0, last)) + "*" : std::string(name);
}

}  // namespace tracelet::analysis
