#pragma once

#include <cerrno>
#include <string_view>
#include <tracelet/base/attempt.hpp>
#include <tracelet/base/buffer.hpp>
#include <tracelet/base/function_names.hpp>
#include <tracelet/base/glob.hpp>
#include <tracelet/base/status.hpp>
#include <tracelet/base/text_buffer.hpp>
#include <tracelet/chunks/hash_tree.hpp>
#include <tracelet/record/blueprint.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {

/// What `set_filter` was given: globs, "re:" expressions and "id:" ranges, separated by commas,
/// each an exclusion if it starts with "-". It never changes once parsed, so any thread may read
/// it.
///
/// Names and ids are two halves that must both pass. In each, exclusions win, and with no inclusion
/// everything else passes. So a half that was not set up has no effect.
class patterns : public hash_node {
 public:
  TRACELET_DETAIL_INLINE explicit patterns(std::string_view text)
      : hash_node{hash_text(text), {}}, text_{text}, rules_(memory_) {}
  patterns(patterns const&) = delete;
  patterns& operator=(patterns const&) = delete;
  TRACELET_DETAIL_COLD ~patterns() {
    for (rule const& r : rules_) delete r.regex;
  }

  std::string_view text() const noexcept { return text_; }
  bool empty() const noexcept { return rules_.empty(); }

  TRACELET_DETAIL_COLD checked_status parse(regex_maker make_regex) {
    for (std::string_view rest = text_; !(rest = trim(rest)).empty();) {
      std::size_t const size = item_size(rest);
      std::string_view const item = trim({rest.data(), size});
      rest.remove_prefix(size < rest.size() ? size + 1 : size);
      if (item.empty()) continue;
      if (char const* const problem = add(item, make_regex)) {
        return {EINVAL,
                text_buffer{TRACELET_DETAIL_TEXT("bad pattern "), "'", item, "': ", problem}};
      }
    }
    return status_of(memory_.exhausted() ? ENOMEM : 0);
  }

  /// Whether an event passes. Only those of the words that are not of `gate` are worked out. `id`
  /// is null for an event that has none, which no range affects.
  TRACELET_DETAIL_LIGHT bool judge(verdicts& known, std::uint32_t gate, std::string_view name,
                                   std::string_view category,
                                   std::int64_t const* id) const noexcept {
    if (gate_of(known.category) != gate) {
      text_rank const own = rank(category, nullptr, false);
      std::uint32_t const needs = needs_ & (own == included_text ? needs_id_in_range : ~0U);
      known.category = own == excluded_text ? gate + 1 : gate - 1 - needs;
    }
    if (known.category > gate) return false;
    if (!known.knows_name(gate)) known.name = gate + rank(name, nullptr, true);
    return known.name_passes(gate) &&
           (id == nullptr ||
            rank({}, id, false) >= (includes_ids_ ? included_text : unmatched_text));
  }

  /// The same for a caller that remembers nothing.
  bool pass(std::string_view name, std::string_view category,
            std::int64_t const* id) const noexcept {
    verdicts known;
    return judge(known, gate_step, name, category, id);
  }

  /// Forgets each word that could, with that of another refused event, let a third one pass.
  TRACELET_DETAIL_INLINE void keep_only_refusals(verdicts& known,
                                                 std::uint32_t gate) const noexcept {
    std::uint32_t const usual = needs_ & needs_inclusion;
    if (known.category <= gate && (known.needs(gate) & needs_inclusion) != usual)
      known.category = unjudged;
    if (known.name - gate > usual) known.name = unjudged;
  }

 private:
  struct rule {
    /// A function has several names. Only a glob with a parenthesis asks about its parameters.
    TRACELET_DETAIL_COLD bool matches(std::string_view text) const noexcept {
      function_names const names(text);
      if (!names.is_function()) return matches_one(text);
      return matches_one(names.name()) || matches_one(names.own_name()) ||
             (glob.find('(') != glob.npos &&
              matches_one(names.name(function_names::with_parameters)));
    }
    TRACELET_DETAIL_COLD bool matches_one(std::string_view text) const noexcept {
      return regex != nullptr ? regex->matches(text) : matches_glob(glob, text);
    }

    bool excludes = false, is_range = false;
    std::string_view glob = {};
    regex_matcher* regex = nullptr;
    std::int64_t first = 0, end = INT64_MAX;
  };

  /// Of an id if there is one, and otherwise of the text. Expressions are only for names.
  TRACELET_DETAIL_LIGHT text_rank rank(std::string_view text, std::int64_t const* id,
                                       bool is_name) const noexcept {
    text_rank found = unmatched_text;
    for (rule const& r : rules_) {
      if (r.is_range != (id != nullptr) || (!r.excludes && found == included_text)) continue;
      bool const matches = id != nullptr ? *id >= r.first && *id < r.end
                                         : (is_name || r.regex == nullptr) && r.matches(text);
      if (matches && r.excludes) return excluded_text;
      if (matches) found = included_text;
    }
    return found;
  }

  /// Up to the next comma that is neither escaped nor in brackets, as that of "x{1,3}" is.
  TRACELET_DETAIL_COLD static std::size_t item_size(std::string_view rest) noexcept {
    bool const is_regex = starts_with(rest, "re:") || starts_with(rest, "-re:");
    bool in_set = false;
    int depth = 0;
    for (std::size_t at = 0; at < rest.size(); ++at) {
      char const c = rest[at];
      if (c == '\\') {
        ++at;
      } else if (in_set || c == '[') {
        in_set = c != ']';
      } else if (c == ',' && depth <= 0) {
        return at;
      } else if (is_regex) {
        depth += (c == '(' || c == '{' ? 1 : 0) - (c == ')' || c == '}' ? 1 : 0);
      }
    }
    return rest.size();
  }

  /// Null, or what is wrong.
  TRACELET_DETAIL_COLD char const* add(std::string_view item, regex_maker make_regex) {
    rule r{.excludes = item.starts_with('-')};
    if (r.excludes) item.remove_prefix(1);
    if (starts_with(item, "id:")) {
      item.remove_prefix(3);
      r.is_range = true;
      if (!parse_range(item, r)) {
        return TRACELET_DETAIL_TEXT(
            "write id:N, id:FIRST.. or id:FIRST..END, with FIRST below END");
      }
    } else if (starts_with(item, "re:")) {
      item.remove_prefix(3);
      if (make_regex == nullptr) {
        return TRACELET_DETAIL_TEXT(
            "the tracer needs an engine: filter::runtime<true, std::regex>");
      }
      if (!attempt([&] { r.regex = make_regex(item); })) {
        return TRACELET_DETAIL_TEXT("not a valid regular expression");
      }
    } else if (r.glob = item; item.empty() || !is_valid_glob(item)) {
      return TRACELET_DETAIL_TEXT("a glob is not empty, and closes each [ or writes it as \\[");
    }
    needs_ |= r.is_range ? needs_id_in_range : r.excludes ? 0U : needs_inclusion;
    includes_ids_ |= r.is_range && !r.excludes;
    if (!rules_.add(r)) delete r.regex;
    return nullptr;
  }

  TRACELET_DETAIL_INLINE static bool parse_range(std::string_view text, rule& r) noexcept {
    std::size_t const dots = text.find('.');
    if (dots == std::string_view::npos) {
      if (!parse_count(text, r.first)) return false;
      r.end = r.first + 1;
      return true;
    }
    if (!parse_count({text.data(), dots}, r.first)) return false;
    text.remove_prefix(dots);
    if (!starts_with(text, "..")) return false;
    text.remove_prefix(2);
    return text.empty() || (parse_count(text, r.end) && r.first < r.end);
  }

  text_buffer text_;
  scratch memory_;
  buffer<rule> rules_;
  std::uint32_t needs_ = 0;  // of a category that no pattern matches
  bool includes_ids_ = false;
};

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
