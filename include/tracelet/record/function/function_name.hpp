#pragma once

#include <cstddef>
#include <tracelet/base/fixed_string.hpp>
#include <tracelet/base/function_names.hpp>
#include <tracelet/base/utf8.hpp>
#include <tracelet/record/function/spelling.hpp>

namespace tracelet {
inline namespace TRACELET_ABI {
namespace detail {
namespace signature {

/// Makes the text that `function_names` reads.
class namer {
 public:
  /// Clang gives a constant expression too few steps for much more.
  static constexpr std::size_t signature_limit = 16 * 1024;

  /// `start` is `signature` within that limit. `file` is empty in a stripped build.
  constexpr namer(char const* start, char const* signature, char const* file,
                  unsigned line) noexcept {
    parts const found(start);
    bindings const known(found.parameters.end);
    out.put(function_names::mark);
    out.size = function_names::header_size;
    out.limit = out.size + name_limit;
    add_scope(found.scope, known);
    add_own_name(found, known, line);
    if (out.is_cut || is_scope_cut_ || known.is_cut || start != signature) {
      // What was cut may have been all that told two functions apart.
      end_cut_text();
      out.put('#');
      out.put_number(static_cast<unsigned>(hash_text(signature) % 10'000));
    }
    note_size(4, 0);

    out.limit = out.size + parameters_limit;
    out.add(found.parameters);
    end_cut_text();
    note_size(5, 0);
    add_place(file, line);
  }

  spelling out;

 private:
  // Together with what ends a cut text, they fit a byte.
  static constexpr std::size_t name_limit = 160, parameters_limit = 80;
  static constexpr std::size_t file_limit = 64;

  constexpr std::size_t written() const noexcept { return out.size - function_names::header_size; }
  constexpr void note_size(std::size_t at, std::size_t since) noexcept {
    out.text[at] = static_cast<char>(written() - since + 1);
  }

  constexpr void end_cut_text() noexcept {
    out.limit = spelling::capacity;
    if (!out.is_cut) return;
    out.size = cut_text({out.text, out.size}, out.size - 1).size();
    out.is_cut = false;
    out.put(ellipsis.data());
  }

  /// A class's long arguments must leave room for the function's own name.
  constexpr void add_scope(piece scope, bindings const& known) noexcept {
    std::size_t const limit = out.limit;
    out.limit -= name_limit / 4;
    out.add(scope, known.are_gcc ? &known : nullptr);
    is_scope_cut_ = out.is_cut;
    if (is_scope_cut_) end_cut_text(), out.put("::");
    out.limit = limit;
  }

  constexpr void add_own_name(parts const& found, bindings const& known, unsigned line) noexcept {
    std::size_t const start = written();
    note_size(2, 0);
    if (is_lambda(found.own.begin)) {
      out.put("lambda@");
      out.put_number(line);
    } else {
      out.add(found.own, known.are_gcc ? &known : nullptr);
    }
    note_size(3, start);
    // Of a lambda, GCC lists only its own `auto`s, and has the other arguments in the scope.
    if (is_scope_cut_ || (is_lambda(found.own.begin) && known.are_gcc)) return;
    out.add(found.arguments);
    add_arguments(found, known);
  }

  /// The function's own, which GCC lists before those of its class, and Clang after them.
  constexpr void add_arguments(parts const& found, bindings const& known) noexcept {
    std::size_t first = 0, end = known.count;
    if (known.are_gcc) {
      if (out.first_used < end) end = out.first_used;
      while (end > 1 && is_alias(known.all[end - 1].name)) --end;
    } else {
      while (is_lambda(found.own.begin) && end > 0 && has(known.all[end - 1].name.begin, "auto:"))
        --end;
      std::string_view rest = view(found.scope);
      rest.remove_prefix(rest.find('<') != rest.npos ? rest.find('<') : rest.size());
      for (; first < end && !rest.empty(); ++first) {
        std::size_t const at = rest.find(view(known.all[first].value));
        if (at == rest.npos) break;
        rest.remove_prefix(at + view(known.all[first].value).size());
      }
    }
    for (std::size_t i = first; i < end; ++i) {
      piece const value = known.all[i].value;
      out.put(i == first ? "<" : value.begin != value.end ? ", " : "");
      out.add(value);
    }
    if (first < end) out.put('>');
  }

  /// GCC also lists the aliases that the signature uses.
  static constexpr bool is_alias(piece name) noexcept {
    std::string_view const text = view(name);
    bool const is_of_c =
        text.ends_with("_t") && (text.starts_with("int") || text.starts_with("uint") ||
                                 text.ends_with("size_t") || text == "ptrdiff_t");
    return is_of_c || (word_end(name.begin) != name.end && !text.starts_with("auto:"));
  }

  constexpr void add_place(char const* file, unsigned line) noexcept {
    for (char const* at = file; *at != '\0'; ++at) {
      if (*at == '/' || *at == '\\') file = at + 1;
    }
    out.put(" at ");
    for (char const c : cut_text(file, file_limit)) out.put(c);
    out.put(*file != '\0' ? ":" : "line ");
    out.put_number(line);
  }

  static constexpr std::string_view view(piece text) noexcept {
    return {text.begin, static_cast<std::size_t>(text.end - text.begin)};
  }

  bool is_scope_cut_ = false;
};

}  // namespace signature

/// What TRACELET_FUNCTION gives as its name. Only this result reaches the program.
template <bool IsActive, fixed_string Signature, fixed_string File, unsigned Line>
inline constexpr auto function_name = [] {
  if constexpr (IsActive) {
    constexpr signature::namer made = [] {
      if constexpr (sizeof Signature.text <= signature::namer::signature_limit) {
        return signature::namer(Signature.text, Signature.text, File.text, Line);
      } else {
        char start[signature::namer::signature_limit]{};
        for (std::size_t i = 0; i + 1 < sizeof start; ++i) start[i] = Signature.text[i];
        return signature::namer(start, Signature.text, File.text, Line);
      }
    }();
    fixed_string<made.out.size + 1> name;
    for (std::size_t i = 0; i < made.out.size; ++i) name.text[i] = made.out.text[i];
    return name;
  } else {
    return fixed_string<1>();
  }
}();

}  // namespace detail
}  // namespace TRACELET_ABI
}  // namespace tracelet
