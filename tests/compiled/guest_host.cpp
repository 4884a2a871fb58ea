#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <latch>
#include <thread>
#include <tracelet/core.hpp>

using trace = tracelet::tracer<tracelet::output::json<"host.json">>;

// Once the plugin is gone, nothing may lead into it: no thread's end, no fork and no exit.
int main(int argc, char** argv) {
  TRACELET_SCOPE(trace, "in host");
  for (int round = 0; argc > 1 && round < 2; ++round) {
    void* const plugin = dlopen(argv[1], RTLD_NOW);
    if (plugin == nullptr) return 1;
    std::latch recorded(1);
    std::latch unloaded(1);
    std::thread thread([&] {
      reinterpret_cast<void (*)()>(dlsym(plugin, "record_in_guest"))();
      recorded.count_down();
      unloaded.wait();
    });
    recorded.wait();
    dlclose(plugin);
    unloaded.count_down();
    thread.join();
    if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != nullptr) return 2;
    if (fork() == 0) _exit(0);
    if (int status = 0; wait(&status) < 0 || status != 0) return 3;
  }
}
