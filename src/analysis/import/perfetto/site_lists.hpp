#pragma once

#include <map>

#include "analysis/base/numbers.hpp"

namespace tracelet::analysis {

/// Makes lists of sites again of Perfetto's flat metadata, such as "sites.0.file". A merged trace
/// has several, each with a path in front. It keeps views of what it is given.
class site_lists {
 public:
  /// False if the entry is no site's.
  bool take(std::string_view path, std::string_view text, bool is_number) {
    constexpr std::string_view word = "sites.";
    std::size_t const at = path.rfind(word);
    if (at == path.npos || (at != 0 && path[at - 1] != '.')) return false;
    std::string_view key = path.substr(at + word.size());
    auto const index = parse_number<std::uint64_t>(take_until(key, '.'));
    if (!index || key.empty()) return false;
    lists_[path.substr(0, at != 0 ? at - 1 : 0)][*index].push_back(
        is_number ? integer_field(key, parse_number<std::int64_t>(text).value_or(0))
                  : text_field(key, text));
    return true;
  }

  void append_to(std::vector<field>& details) const {
    for (auto const& [owner, sites] : lists_) {
      if (!owner.empty()) details.push_back({field_kind::object, owner});
      details.push_back({field_kind::array, "sites"});
      for (auto const& [index, members] : sites) {
        details.push_back({field_kind::object});
        details.insert(details.end(), members.begin(), members.end());
        details.push_back({field_kind::close});
      }
      details.resize(details.size() + (owner.empty() ? 1 : 2), {field_kind::close});
    }
  }

 private:
  std::map<std::string_view, std::map<std::uint64_t, std::vector<field>>> lists_;
};

}  // namespace tracelet::analysis
