#pragma once

#include <cstddef>
#include <tracelet/record/function/signature.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {
namespace signature {

/// Collects pieces of a signature, spelled as a person would, and alike for all compilers. No path
/// gets through.
class spelling {
 public:
  static constexpr std::size_t capacity = 352;

  char text[capacity]{};
  std::size_t size = 0;
  std::size_t limit = capacity;  // what would pass it is left out
  bool is_cut = false;

  constexpr void put(char c) noexcept {
    is_cut = is_cut || size >= limit;
    if (!is_cut) text[size++] = c;
  }
  constexpr void put(char const* plain) noexcept {
    while (*plain != '\0') put(*plain++);
  }
  constexpr void put_number(unsigned number) noexcept {
    if (number >= 10) put_number(number / 10);
    put(static_cast<char>('0' + number % 10));
  }

  /// The names that `known` binds give way to their values.
  constexpr void add(piece from, bindings const* known = nullptr) noexcept {
    for (char const* at = from.begin; at != nullptr && at < from.end && !is_cut;) {
      at = is_word(*at) ? add_word(at, known) : add_sign(at, at != from.begin);
    }
  }

  /// The first of the bindings that `add` has used.
  std::size_t first_used = bindings::limit;

 private:
  static constexpr char const* words[][2] = {{"long long unsigned int", "unsigned long long"},
                                             {"long long int", "long long"},
                                             {"long unsigned int", "unsigned long"},
                                             {"long int", "long"},
                                             {"short unsigned int", "unsigned short"},
                                             {"short int", "short"},
                                             {"basic_string<char>", "string"},
                                             {"basic_string_view<char>", "string_view"},
                                             {"__cxx11::", ""},
                                             {"__ndk1::", ""},
                                             {"__1::", ""}};

  constexpr char const* add_word(char const* at, bindings const* known) noexcept {
    char const* const end = word_end(at);
    for (std::size_t i = 0; known != nullptr && i < known->count; ++i) {
      if (!is_same({at, end}, known->all[i].name)) continue;
      add(known->all[i].value);
      if (i < first_used) first_used = i;
      return has(end, " ...") ? end + 4 : end;
    }
    if (has(at, "v0_3") && has(end, "::")) return end + 2;  // our own inline namespaces
    if (*at == 'l' || *at == 's' || *at == 'b' || *at == '_') {
      for (auto const& [theirs, ours] : words) {
        char const* const rest = *at == *theirs ? behind(at, theirs) : nullptr;
        if (rest != nullptr && !(is_word(rest[-1]) && is_word(*rest))) return put(ours), rest;
      }
    }
    bool const has_number =
        is({at, end}, "auto") && *end == ':' && end[1] != ':';  // GCC counts them
    while (at != end) put(*at++);
    return has_number ? word_end(end + 1) : end;
  }

  constexpr char const* add_sign(char const* at, bool is_inside) noexcept {
    bool const ends_pack = is_inside && at[1] == '.' && at[-1] != ',';
    if (*at == ' ' && (at[1] == '*' || at[1] == '&' || at[1] == '>' || ends_pack)) return at + 1;
    if (*at != '(' && *at != '<' && *at != '{' && *at != '`') return put(*at), at + 1;
    if (has(at, "{anonymous}::") || has(at, "(anonymous namespace)::") || has(at, "`anonymous-"))
      return group_end(at) + (has(group_end(at), "::") ? 2 : 0);
    if (is_lambda(at) || is_unnamed(at)) {
      put(is_lambda(at) ? "lambda" : "unnamed");
      char const* const end = has(qualified_end(at), "::") ? qualified_end(at) : group_end(at);
      char const* const inside = is_lambda(at) ? behind(end, "::operator()(") : nullptr;
      return inside != nullptr ? inside - 1 : end;
    }
    // A function around a class or a lambda needs no parameters.
    if (*at == '(' && is_inside && !has(at, "()(") && has(qualified_end(at), "::"))
      return qualified_end(at);
    return put(*at), at + 1;
  }

  static constexpr bool is_same(piece a, piece b) noexcept {
    if (a.end - a.begin != b.end - b.begin) return false;
    while (a.begin != a.end && *a.begin == *b.begin) ++a.begin, ++b.begin;
    return a.begin == a.end;
  }
};

}  // namespace signature
}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
