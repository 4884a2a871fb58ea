#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdint>
#include <string_view>

// A request and its answer are one number each, on a local socket.

/// Calls `bind` or `connect` for a new socket. Returns the socket, or -1.
inline int open_socket(std::string_view path, int (*attach)(int, sockaddr const*, socklen_t)) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  int const opened = socket(AF_UNIX, SOCK_STREAM, 0);
  if (attach(opened, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) return opened;
  close(opened);
  return -1;
}

inline bool send_number(int to, std::uint32_t number) {
  return send(to, &number, sizeof number, MSG_NOSIGNAL) == sizeof number;
}

inline bool receive_number(int from, std::uint32_t& number) {
  return recv(from, &number, sizeof number, MSG_WAITALL) == sizeof number;
}
