#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <tracelet/analysis/spans/near_matches.hpp>
#include <tracelet/analysis/spans/span_labels.hpp>
#include <vector>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// An option, or one item of it, that no span of a trace matches.
struct unmatched_option {
  std::string what;        // the same in any trace
  std::string near = {};   // ends the note
  bool is_mistake = true;  // a category may merely not occur in this trace
};

/// Finds out which options match nothing, and what there is instead.
class option_matches {
 public:
  explicit option_matches(summary_options const& options) : options_(&options) {
    for (group_key const& key : keys_of(options)) {
      if (key.by == group_by::argument) unseen_keys_.push_back(key.argument);
    }
  }

  void see_category(std::string_view list) {
    if (options_->categories.empty()) return;
    do {
      categories_.number(take_until(list, ','));
    } while (!list.empty());
  }

  void see_arguments(field_list args) {
    if (unseen_keys_.empty()) return;
    std::erase_if(unseen_keys_,
                  [args](std::string const& key) { return find_field(args, key) != nullptr; });
    for (std::size_t at = 0; at < args.size() && keys_.size() < 1000; at = skip_value(args, at)) {
      if (!is_flow(args[at])) keys_.number(args[at].key);
    }
  }

  std::vector<unmatched_option> unmatched(string_pool const& names) const {
    std::vector<unmatched_option> found;
    for (std::string const& wanted : options_->categories) {
      if (has(categories_, wanted, std::equal_to<>())) continue;
      found.push_back({join({"no span has the category \"", wanted, "\""}),
                       list_near(wanted, categories_), has(categories_, wanted, is_slip)});
    }
    for (std::string const& glob : options_->names) {
      if (glob.starts_with('-') || has(names, glob, matches_name)) continue;
      found.push_back({join({"no span has the name \"", glob, "\""}), list_near(glob, names)});
    }
    for (std::string const& key : unseen_keys_) {
      found.push_back({join({"no span has the argument \"", key, "\""}), list_near(key, keys_)});
    }
    return found;
  }

 private:
  static bool has(string_pool const& texts, std::string_view wanted, auto matches) {
    for (std::uint32_t at = 0; at < texts.size(); ++at) {
      if (matches(wanted, texts[at])) return true;
    }
    return false;
  }

  summary_options const* options_;
  string_pool categories_, keys_;
  std::vector<std::string> unseen_keys_;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
