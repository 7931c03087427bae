#pragma once

#include <arpa/inet.h>
#include <netinet/tcp.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

// What the load generator and the floor share. They use no code of the product.
namespace bench {

inline void must(bool holds, const char* otherwise) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", otherwise);
  std::_Exit(1);
}

inline sockaddr_in loopback(const std::string& port) {
  return {
      AF_INET, htons(static_cast<std::uint16_t>(std::stoi(port))), {htonl(INADDR_LOOPBACK)}, {}};
}

inline void enable(int socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket, level, option, &on, sizeof on);
}

/// Visits and removes the whole frames at the start of `input`.
template <class Visit>
void take_frames(std::string& input, Visit visit) {
  std::string_view rest = input;
  while (rest.size() >= 2) {
    const std::size_t size =
        static_cast<unsigned char>(rest[0]) * 256U + static_cast<unsigned char>(rest[1]);
    if (rest.size() < 2 + size) break;
    visit(rest.substr(2, size));
    rest.remove_prefix(2 + size);
  }
  input.erase(0, input.size() - rest.size());
}

}  // namespace bench
