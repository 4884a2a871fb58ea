#pragma once

#include <tracelet/base/string_name.hpp>
#include <tracelet/filter/concept.hpp>
#include <tracelet/record/blueprint.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// `String` is a parameter so that only a user of this needs <string>.
template <class Regex, class String = std::string>
class regex_model final : public regex_matcher {
 public:
  static regex_matcher* make(std::string_view expression) { return new regex_model(expression); }

  bool matches(std::string_view name) const noexcept override {
    bool found = false;
    ignore_exceptions([&] { found = regex_match(name.data(), name.data() + name.size(), regex_); });
    return found;
  }

 private:
  explicit regex_model(std::string_view expression) : regex_(String(expression)) {}

  Regex regex_;
};

template <filter_policy Filter>
consteval filter_spec describe_filter() noexcept {
  using runtime = switch_in_t<Filter>;
  if constexpr (std::is_void_v<runtime>) {
    return {};
  } else if constexpr (std::is_void_v<typename runtime::regex_type>) {
    return {true, runtime::starts_on};
  } else {
    return {true, runtime::starts_on, &regex_model<typename runtime::regex_type>::make};
  }
}

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
