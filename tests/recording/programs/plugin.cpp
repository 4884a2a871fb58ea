#include "plugin.hpp"

namespace {

struct witness {
  ~witness() { TRACELET_INSTANT(trace, "plugin destructor"); }
} const at_unload;

}  // namespace

extern "C" [[gnu::visibility("default")]] void plugin_call(bool on_thread) {
  if (on_thread) TRACELET_SCOPE(trace, "plugin thread", tracelet::arg<"key">("value"));
  if (!on_thread) TRACELET_SCOPE(trace, "plugin");
}
