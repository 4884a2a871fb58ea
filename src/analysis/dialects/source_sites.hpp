#pragma once

#include <fmt/core.h>

#include <map>

#include "analysis/base/fields.hpp"
#include "analysis/base/value_text.hpp"

namespace tracelet::analysis {

/// Visits each list of sites, of which a merged trace has several.
void for_each_site_list(field_list details, std::invocable<field_list> auto visit) {
  for (field const& list : details) {
    if (list.kind != field_kind::array || list.key != "sites") continue;
    field_list const whole = whole_value(details, list);
    visit(whole.size() < 2 ? field_list() : whole.subspan(1, whole.size() - 2));
  }
}

/// The places in the source that a trace of ours says its spans come from.
class source_sites {
 public:
  void add(field_list details) {
    for_each_site_list(details, [this](field_list list) {
      ++lists_;
      for_each_value(list, [this](field_list site) { add_site(members_of(site)); });
    });
  }

  /// "get" of the function "Cache::get". Any other name is its own.
  std::string_view own_name(std::string_view name) const {
    auto const found = own_names_.find(name);
    return found != own_names_.end() ? std::string_view(found->second) : name;
  }

  /// Such as "src/cache.cpp:12". Empty if the span has no site, or its trace does not say which.
  std::string place_of(event const& span) const {
    if (places_.empty()) return "";
    auto const found =
        places_.find({std::string(span.name), std::string(span.category), span.site});
    return found != places_.end() ? found->second.text : "";
  }

 private:
  struct place {
    std::string text;
    std::size_t list;
  };

  void add_site(field_list site) {
    std::string const name = member_text(site, "name"), category = member_text(site, "cat");
    std::string const file = member_text(site, "file"), line = member_text(site, "line");
    if (name.empty()) return;
    if (field const* const own = find_field(site, "function")) own_names_.emplace(name, own->text);
    place const own{file.empty() ? "line " + line : fmt::format("{}:{}", file, line), lists_};
    if (field const* const number = find_field(site, site_key))
      places_.try_emplace({name, category, number->bits}, own);
    // A span without a number is of the first site in its own list, and it does not say which list.
    place& first = places_.try_emplace({name, category, 0}, own).first->second;
    if (std::exchange(first.list, lists_) != lists_ && first.text != own.text) first.text.clear();
  }

  std::map<std::tuple<std::string, std::string, std::uint64_t>, place> places_;
  std::map<std::string, std::string, std::less<>> own_names_;
  std::size_t lists_ = 0;
};

}  // namespace tracelet::analysis
