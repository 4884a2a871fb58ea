#include "record/hooks.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <tracelet/platform/process.hpp>

#include "../../hooks/settings.hpp"
#include "analysis/import/bytes/byte_source.hpp"
#include "common/console.hpp"

namespace tracelet::cli {

namespace {

namespace fs = std::filesystem;

/// Empty if it is not installed.
fs::path find_library(fs::path const& name) {
  std::error_code ignored;
  fs::path const own = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  for (char const* const folder : {TRACELET_INSTALLED_LIBRARIES, "../lib"}) {
    if (fs::path found = fs::canonical(own / folder / name, ignored); !found.empty()) return found;
  }
  return {};
}

std::string setting(char const* name) { return std::string(platform::setting(name)); }

/// For a list of paths, either of which may be empty.
std::string joined(std::string const& first, std::string const& second) {
  return first + (first.empty() || second.empty() ? "" : ":") + second;
}

fs::path place_of(std::string const& program) {
  std::string const folders = contains(program, "/") ? "" : setting("PATH");
  std::error_code ignored;
  for (std::string_view rest = folders; !rest.empty();) {
    if (fs::path path = fs::path(take_until(rest, ':')) / program; fs::exists(path, ignored))
      return path;
  }
  return program;
}

/// By a text of its assertions, which a stripped program has too.
bool holds_ggml(fs::path const& program) {
  std::error_code ignored;
  std::ifstream in;
  if (fs::is_regular_file(program, ignored)) in.open(program, std::ios::binary);
  for (stream_source bytes(in); !bytes.block().empty(); bytes.advance()) {
    if (contains(bytes.block(), "ggml_new_object") || contains(bytes.block(), "ggml_graph_compute"))
      return true;
  }
  return false;
}

}  // namespace

void hook_nvtx() {
  if (fs::path const library = find_library("libtracelet-nvtx.so"); !library.empty())
    ::setenv("NVTX_INJECTION64_PATH", library.c_str(), 0);
}

void hook_operators(bool with_shapes) {
  fs::path const library = find_library("tracelet/tracelet_hooks/libtracelet-ggml.so");
  if (library.empty())
    throw trace_error(
        "--operators needs the folder lib/tracelet, which is not beside this command");
  if (library.string().find_first_of(":;") != std::string::npos)
    throw trace_error(library.string() +
                      ": the system cannot preload a path that has a colon or a semicolon");
  // A space ends an item of LD_PRELOAD, but not one of the search path.
  bool const has_space = contains(library.string(), " ");
  if (has_space)
    ::setenv("LD_LIBRARY_PATH", joined(setting("LD_LIBRARY_PATH"), library.parent_path()).c_str(),
             1);
  // A sanitizer's library must stay the first.
  ::setenv("LD_PRELOAD",
           joined(setting("LD_PRELOAD"), has_space ? library.filename() : library).c_str(), 1);
  ::setenv("PYTHONPATH", joined(library.parent_path().parent_path(), setting("PYTHONPATH")).c_str(),
           1);
  // One that is linked to AddressSanitizer would refuse to start behind ours, which has no
  // allocator.
  ::setenv("ASAN_OPTIONS", joined("verify_asan_link_order=0", setting("ASAN_OPTIONS")).c_str(), 1);
  ::setenv(hooks::shapes_setting, with_shapes ? "1" : "", 1);
}

void tell_runtimes(std::string const& folder, std::string const& program) {
  std::set<std::string> found;
  for (fs::directory_entry const& entry : fs::directory_iterator(folder)) {
    if (std::string const name = entry.path().filename(); name.starts_with(hooks::found_prefix))
      found.insert(name.substr(std::strlen(hooks::found_prefix)));
  }
  if (!found.empty()) return print_note(fmt::format("found {}", fmt::join(found, ", ")));
  if (!holds_ggml(place_of(program))) {
    return print_note(
        "found no PyTorch, ONNX Runtime or ggml at work. Python must run without -E, -I and -S, "
        "and ggml must be a shared library");
  }
  for (char const* const line :
       {"the program has ggml, but no graph was seen. If it is linked statically, build it again "
        "with",
        "  cmake -B build -DBUILD_SHARED_LIBS=ON && cmake --build build",
        "or give it the few lines under \"A static build\" in docs/operators.md"})
    print_note(line);
}

bool is_left_by_hooks(std::string const& name) {
  return name.starts_with(hooks::found_prefix) || name.starts_with(hooks::profile_prefix);
}

}  // namespace tracelet::cli
