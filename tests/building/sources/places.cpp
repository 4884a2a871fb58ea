// Macros in every place where users put them, among the macros that Windows defines.

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define small char

#include "places.hpp"

template <class T>
struct holder {
  static void call(int value) {
    TRACELET_FUNCTION(T, tracelet::arg<"value">(value));
    TRACELET_SPAN(span, T, "in template");
    TRACELET_ANNOTATE(span, tracelet::arg<"value">(value));
    TRACELET_NEXT(span, "next");
  }
};

struct two {
  int first, second;
};

int main(int argc, char** argv) {
  int const only_traced = argc + 1;
  if (argc > 0)
    TRACELET_SCOPE(trace, "if", tracelet::arg<"n">(only_traced));
  else
    TRACELET_INSTANT(trace, "else");
  if (argc < 0)
    TRACELET_COUNTER(trace, "if", 1);
  else
    TRACELET_SCOPE_DYNAMIC(trace, "else");
  auto const [first, second] = two{1, 2};
  TRACELET_SCOPE(trace, "binding", tracelet::arg<"a">(first), tracelet::arg<"b">(second));
  TRACELET_SCOPE(trace, "second", tracelet::arg<"lambda">([] { return 1; }()));
  [](auto text) { TRACELET_SCOPE(trace, "lambda", tracelet::arg<"text">(text)); }(argv[0]);
  holder<trace>::call(argc);
  in_two_files();
  other_file();
  TRACELET_CHECK(argc < 2, "expected no arguments, got ", argv[1]);
}
