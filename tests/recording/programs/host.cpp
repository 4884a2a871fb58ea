#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <latch>
#include <thread>

#include "plugin.hpp"

// Loads a plugin twice. The plugin is the first to record, and a thread that recorded outlives it.
int main(int argc, char** argv) {
  auto const lowest_free_descriptor = [] {
    int const found = dup(STDERR_FILENO);
    close(found);
    return found;
  };
  int const lowest = lowest_free_descriptor();
  for (int round = 0; argc > 1 && round < 2; ++round) {
    void* const plugin = dlopen(argv[1], RTLD_NOW);
    if (plugin == nullptr) return 1;
    auto* const call = reinterpret_cast<void (*)(bool)>(dlsym(plugin, "plugin_call"));
    call(false);
    std::latch recorded(1);
    std::latch unloaded(1);
    std::thread thread([&] {
      call(true);
      recorded.count_down();
      unloaded.wait();
    });
    recorded.wait();
    dlclose(plugin);
    unloaded.count_down();
    thread.join();
    if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != nullptr) return 2;
    // No descriptor or handler may be left behind either.
    if (lowest_free_descriptor() != lowest || signal(SIGUSR2, SIG_DFL) != SIG_DFL) return 4;
    if (fork() == 0) _exit(0);
    if (int status = 0; wait(&status) < 0 || status != 0) return 3;
  }
  TRACELET_SCOPE(trace, "host");
}
