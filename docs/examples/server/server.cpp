// A server that never returns from main. docs/servers.md shows how to run it.

#include <cstdio>
#include <thread>

#include "socket.hpp"
#include "trace.hpp"

namespace {

using tracelet::arg;

std::uint32_t mix(std::uint32_t state, int rounds) {
  for (int i = 0; i < rounds; ++i) state = (state ^ state >> 15U) * 2654435761U + 1;
  return state;
}

std::uint32_t infer(std::uint32_t prompt) {
  TRACELET_SCOPE(trace, "request", arg<"prompt">(prompt));
  std::uint32_t state = prompt;
  for (int layer = 0; layer < 4; ++layer) {
    TRACELET_SPAN(phase, trace, "attention");
    state = mix(state, prompt % 64 == 0 ? 40'000 : 2'000);  // now and then a long prompt
    TRACELET_NEXT(phase, "feed_forward");
    state = mix(state, 4'000);
  }
  return state;
}

void serve(int client) {
  TRACELET_THREAD_NAME(trace, "worker");
  TRACELET_SCOPE(trace, "connection");
  for (std::uint32_t prompt = 0; receive_number(client, prompt);) {
    if (!send_number(client, infer(prompt))) break;
  }
  close(client);
}

}  // namespace

int main(int argc, char** argv) {
  char const* const path = argc > 1 ? argv[1] : "server.socket";
  trace::handle_signals();

  unlink(path);
  int const listener = open_socket(path, bind);
  if (listener < 0 || listen(listener, SOMAXCONN) != 0) {
    std::perror(path);
    return 1;
  }
  for (;;) {
    TRACELET_SCOPE(trace, "accept");
    if (int const client = accept(listener, nullptr, nullptr); client >= 0)
      std::thread(serve, client).detach();
  }
}
