// A Windows program that uses library.cpp. Its argument says how; run.sh checks the traces.

#include <windows.h>

#include <cstdio>
#include <string_view>
#include <thread>

#include "library.hpp"

namespace {

struct farewell {
  ~farewell() {
    if (is_wanted) TRACELET_INSTANT(streamed, "host destructor");
  }
  bool is_wanted = false;
} at_exit;

void keep_busy(int spans) {
  for (int i = 0; i < spans; ++i) {
    TRACELET_SCOPE(streamed, "work");
  }
}

/// Prints what the trace should say of this process, and ends while the writer is at work.
void share() {
  char host[64];
  DWORD size = sizeof host;
  GetComputerNameA(host, &size);
  std::printf("%lu %lu %s", GetCurrentProcessId(), GetCurrentThreadId(), host);

  kept::set_output("größe\\{program}-{host}-{pid}.json");
  TRACELET_SCOPE(kept, "in host");
  record_kept();
  std::thread(record_streamed).join();
  at_exit.is_wanted = true;
  keep_busy(50'000);
}

/// Windows kills the other thread while it holds the tracer's locks.
void abandon() {
  struct stuck_sink : tracelet::byte_sink {
    bool write(std::string_view /*bytes*/) override {
      SignalObjectAndWait(is_stuck, GetCurrentProcess(), INFINITE, FALSE);
      return true;
    }
    HANDLE is_stuck = CreateEventW(nullptr, FALSE, FALSE, nullptr);
  };
  auto* const sink = new stuck_sink;
  record_kept();
  std::thread([sink] { kept::dump(*sink); }).detach();
  WaitForSingleObject(sink->is_stuck, INFINITE);
}

/// Calls `function` in a copy of the library, and frees that.
void use_plugin(char const* function) {
  HMODULE const plugin = LoadLibraryW(L"plugin.dll");
  auto const call = reinterpret_cast<void (*)()>(GetProcAddress(plugin, function));
  call();
  std::thread(call).join();
  FreeLibrary(plugin);
  std::printf(GetModuleHandleW(L"plugin.dll") == nullptr ? "unloaded" : "pinned");
}

}  // namespace

int main(int /*argc*/, char** argv) {
  std::string_view const how = argv[1];
  if (how == "share") {
    share();
  } else if (how == "abandon") {
    abandon();
  } else {
    use_plugin(argv[1]);
  }
}
