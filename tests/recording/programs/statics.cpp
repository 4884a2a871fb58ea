#include "statics.hpp"

namespace {

struct witness {
  witness() { TRACELET_SCOPE(trace, "main constructor"); }
  ~witness() { TRACELET_SCOPE(trace, "main destructor"); }
} const in_main;

}  // namespace

int main() {
  trace::set_output("out.json");
  TRACELET_SCOPE(trace, "main");
  TRACELET_SCOPE_DYNAMIC(declared, declared::intern("declared in main"));
  shared_inline();
  library_call();
}
