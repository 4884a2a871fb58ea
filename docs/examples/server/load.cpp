// Usage: load [REQUESTS [SOCKET]]
// Sends the server that many requests on each of three connections, and prints how many it
// answered.

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "socket.hpp"

int main(int argc, char** argv) {
  unsigned long const requests = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : UINT32_MAX;
  char const* const path = argc > 2 ? argv[2] : "server.socket";
  std::atomic<unsigned long> answered = 0;

  std::thread clients[3];
  for (std::thread& client : clients) {
    client = std::thread([&] {
      int server = open_socket(path, connect);
      for (int tries = 0; server < 0 && tries < 50;
           ++tries) {  // it may only just have been started
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        server = open_socket(path, connect);
      }
      std::uint32_t answer = 0;
      for (std::uint32_t prompt = 0; prompt < requests; ++prompt) {
        if (!send_number(server, prompt) || !receive_number(server, answer)) return;
        ++answered;
      }
    });
  }
  for (std::thread& client : clients) client.join();
  std::printf("%lu\n", answered.load());
  if (answered == 0) std::fprintf(stderr, "no server answers at %s\n", path);
  return answered == 0 ? 1 : 0;
}
