#pragma once

#include <cstddef>
#include <tracelet/base/settings.hpp>

// Takes `__PRETTY_FUNCTION__` apart, while compiling. It works on plain pointers, since a constant
// expression pays for every call, and any text is safe to give it.

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {
namespace signature {

struct piece {
  char const *begin = nullptr, *end = nullptr;
};

constexpr bool is_word(char c) noexcept {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c >= '0' && c <= '9') ||
         c == '~' || c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

constexpr char const* word_end(char const* at) noexcept {
  while (is_word(*at)) ++at;
  return at;
}

/// What follows `start`, or null if the text at `at` is another.
constexpr char const* behind(char const* at, char const* start) noexcept {
  for (; *start != '\0'; ++at, ++start) {
    if (*at != *start) return nullptr;
  }
  return at;
}

constexpr bool has(char const* at, char const* start) noexcept {
  while (*start != '\0' && *at == *start) ++at, ++start;
  return *start == '\0';
}

constexpr bool is(piece text, char const* word) noexcept {
  while (text.begin != text.end && *text.begin == *word) ++text.begin, ++word;
  return text.begin == text.end && *word == '\0';
}

constexpr bool is_lambda(char const* at) noexcept {
  return (*at == '<' && (has(at, "<lambda(") || has(at, "<lambda_"))) ||
         (*at == '(' &&
          (has(at, "(lambda)") || has(at, "(lambda at ") || has(at, "(anonymous class)")));
}

constexpr bool is_unnamed(char const* at) noexcept {
  return (*at == '<' && has(at, "<unnamed ")) ||
         (*at == '(' && (has(at, "(unnamed ") || has(at, "(anonymous ")));
}

/// Clang writes "(lambda at PATH:LINE:COLUMN)", and a path may hold any bracket or quote.
constexpr char const* unnamed_end(char const* at) noexcept {
  while (*at != '\0' && *at != ')' && !has(at, " at ")) ++at;
  for (int colons = *at == ' ' ? 0 : 2; *at != '\0'; ++at) {
    if (*at == ')' && colons >= 2) return at + 1;
    colons = *at == ':' ? colons + 1 : *at >= '0' && *at <= '9' ? colons : 0;
  }
  return at;
}

constexpr char const* quote_end(char const* at) noexcept {
  char const quote = *at == '`' ? '\'' : *at;  // as MSVC has it
  for (++at; *at != '\0' && *at != quote; ++at) {
    if (*at == '\\' && at[1] != '\0') ++at;
  }
  return *at != '\0' ? at + 1 : at;
}

/// The end of the brackets or quotes that open at `at`, or else of that character. Within other
/// brackets, "<" and ">" may be comparisons.
constexpr char const* group_end(char const* at) noexcept {
  int others = 0, angles = 0;
  do {
    switch (*at++) {
      case '\0': return at - 1;
      case '\'':
      case '"':
      case '`': at = quote_end(at - 1); break;
      case '(':
        if (is_lambda(at - 1) || is_unnamed(at - 1)) {
          at = unnamed_end(at);
          break;
        }
        [[fallthrough]];
      case '[':
      case '{': ++others; break;
      case ')':
      case ']':
      case '}': --others; break;
      case '<': angles += others == 0 ? 1 : 0; break;
      case '>': angles -= others == 0 ? 1 : 0; break;
      default: break;
    }
  } while (others > 0 || angles > 0);
  return at;
}

/// The end of a function's parameters, or of GCC's lambda, with any qualifiers.
constexpr char const* qualified_end(char const* at) noexcept {
  at = group_end(at);
  while (*at == ' ' && (at[1] == '&' || has(at, " const") || has(at, " volatile") ||
                        has(at, " mutable") || has(at, " static"))) {
    for (++at; is_word(*at) || *at == '&';) ++at;
  }
  return at;
}

/// "Box<T>::", "put", and "(U) const" of "void Box<T>::put(U) const [with U = float; T = int]".
struct parts {
  constexpr explicit parts(char const* text) noexcept : scope{text, text}, own{text, text} {
    char const* at = text;
    while (*at != '\0' && !is_whole_) at = take(at);
    if (!is_whole_) parameters = {at, at};
    scope.end = own.begin;
  }

  piece scope, own, parameters;
  piece arguments;  // those behind the own name, which only MSVC has

 private:
  constexpr char const* take(char const* at) noexcept {
    bool const starts_part = at == scope.begin || at[-1] == ':';
    if (is_word(*at)) return take_word(at);
    if (is_lambda(at)) return take_lambda(at);
    if (is_unnamed(at) && !starts_part) scope.begin = at;
    if (*at == '(' && !starts_part && !is_unnamed(at)) return take_parameters(at);
    // So far it was the result's type, or a part of it that stands around the name.
    if (*at == ' ' || *at == '*' || *at == '&' || (*at == '(' && (at[1] == '*' || at[1] == '&'))) {
      scope.begin = own.begin = own.end = at + 1;
      return at + 1;
    }
    char const* const end = group_end(at);
    if (*at == '<' && !starts_part) arguments = {at, end};
    return end;
  }

  constexpr char const* take_word(char const* at) noexcept {
    arguments = {};
    own = {at, word_end(at)};
    if (!is(own, "operator")) return own.end;
    if (has(own.end, "()") || has(own.end, " ()")) own.end += *own.end == ' ' ? 3 : 2;
    while (*own.end != '\0' && *own.end != '(') ++own.end;
    return own.end;
  }

  /// Its call operator is the lambda itself.
  constexpr char const* take_lambda(char const* at) noexcept {
    own = {at, qualified_end(at)};
    char const* end = own.end;
    if (char const* const inside = behind(end, "::operator()(")) end = qualified_end(inside - 1);
    return end_with({end, end});
  }

  /// They may be those of a function around this one, or belong to the result's type.
  constexpr char const* take_parameters(char const* at) noexcept {
    if (is({own.begin, at}, "decltype")) return group_end(at);
    return end_with({at, qualified_end(at)});
  }

  constexpr char const* end_with(piece found) noexcept {
    parameters = found;
    is_whole_ = !has(found.end, "::");
    return found.end;
  }

  bool is_whole_ = false;
};

/// The template arguments: GCC's "[with U = float; T = int]", or Clang's "[T = int, U = float]".
struct bindings {
  struct binding {
    piece name, value;  // a pack's value is without its brackets
  };

  /// `at` is behind the parameters.
  constexpr explicit bindings(char const* at) noexcept {
    while (*at != '\0' && !has(at, " [")) ++at;
    are_gcc = has(at, " [with ");
    for (at += are_gcc ? 5 : *at != '\0' ? 1 : 0; *at != '\0' && *at != ']';) {
      is_cut = count == limit;
      if (is_cut) return;
      at = take(at + 1, all[count++]);
    }
  }

  static constexpr std::size_t limit = 16;

  binding all[limit]{};
  std::size_t count = 0;
  bool are_gcc = false, is_cut = false;

 private:
  constexpr char const* take(char const* at, binding& into) const noexcept {
    for (into.name.begin = at; *at != '\0' && !has(at, " = "); at = group_end(at)) {
      if (*at == ' ') into.name.begin = at + 1;  // behind the type of a constant
    }
    into.name.end = at;
    if (has(into.name.begin, "...")) into.name.begin += 3;
    if (*at != '\0') at += 3;
    into.value.begin = at;
    while (*at != '\0' && *at != ']' && *at != (are_gcc ? ';' : ',')) at = group_end(at);
    into.value.end = at;
    if (at - into.value.begin >= 2 && *into.value.begin == (are_gcc ? '{' : '<'))
      into.value = is_pack(into.value) ? piece{into.value.begin + 1, at - 1} : into.value;
    return at;
  }

  static constexpr bool is_pack(piece value) noexcept {
    return group_end(value.begin) == value.end;  // and not "{anonymous}::type"
  }
};

}  // namespace signature
}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
