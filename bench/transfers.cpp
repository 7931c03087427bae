// Sends transfers of MZN 1.00 between random wallets over HTTP, one at a time on each connection.
// usage: transfers PORT SECONDS CONNECTIONS
// Standard input has an API token, and then the wallets' ids, one a line.
#include <poll.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <iostream>
#include <random>
#include <vector>

#include "bench/wire.hpp"

namespace {

using bench::must;
using Clock = std::chrono::steady_clock;

class Client {
 public:
  Client() {
    std::getline(std::cin, token_);
    for (std::string id; std::getline(std::cin, id);) wallets_.push_back(id);
    must(wallets_.size() > 1, "there are too few wallets");
  }

  void send(int socket) {
    const std::size_t from = random_() % wallets_.size();
    const std::size_t to = (from + 1 + random_() % (wallets_.size() - 1)) % wallets_.size();
    const std::string body = R"({"from":{"wallet_id":")" + wallets_[from] +
                             R"("},"to":{"wallet_id":")" + wallets_[to] +
                             R"("},"amount":100,"currency":"MZN"})";
    const std::string request =
        "POST /v1/transfers HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer " + token_ +
        "\r\nIdempotency-Key: " + std::to_string(random_()) +
        "\r\nContent-Type: application/json\r\nContent-Length: " + std::to_string(body.size()) +
        "\r\n\r\n" + body;
    must(::write(socket, request.data(), request.size()) == std::ssize(request), "cannot send");
  }

 private:
  std::string token_;
  std::vector<std::string> wallets_;
  std::mt19937_64 random_{std::random_device()()};
};

/// Whether the reply is whole now.
bool read_reply(int socket, std::string& reply) {
  constexpr std::string_view length = "Content-Length: ";
  std::array<char, 4096> bytes{};
  const ssize_t got = ::read(socket, bytes.data(), bytes.size());
  must(got > 0, "the host closed a connection");
  reply.append(bytes.data(), static_cast<std::size_t>(got));
  const std::size_t head = reply.find("\r\n\r\n");
  return head != std::string::npos &&
         reply.size() >= head + 4 + std::stoul(reply.substr(reply.find(length) + length.size(), 9));
}

}  // namespace

int main(int argc, char** argv) try {
  must(argc == 4, "usage: transfers PORT SECONDS CONNECTIONS");
  Client client;
  std::vector<pollfd> sockets(std::stoul(argv[3]));
  std::vector<std::string> replies(sockets.size());
  const sockaddr_in address = bench::loopback(argv[1]);
  for (pollfd& each : sockets) {
    each = {::socket(AF_INET, SOCK_STREAM, 0), POLLIN, 0};
    must(::connect(each.fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
         "cannot connect");
    bench::enable(each.fd, IPPROTO_TCP, TCP_NODELAY);
  }
  const auto start = Clock::now();
  const auto stop = start + std::chrono::seconds(std::stol(argv[2]));
  for (const pollfd& each : sockets) client.send(each.fd);
  std::size_t done = 0;
  for (std::size_t open = sockets.size(); open > 0;) {
    must(::poll(sockets.data(), sockets.size(), 30'000) > 0, "requests were left unanswered");
    for (std::size_t i = 0; i < sockets.size(); ++i) {
      if (sockets[i].revents == 0 || !read_reply(sockets[i].fd, replies[i])) continue;
      must(replies[i].starts_with("HTTP/1.1 201"), replies[i].c_str());
      replies[i].clear();
      ++done;
      Clock::now() < stop ? client.send(sockets[i].fd) : static_cast<void>(--open);
    }
  }
  const std::chrono::duration<double> took = Clock::now() - start;
  std::printf(R"({"done":%zu,"per_second":%.0f})"
              "\n",
              done, static_cast<double>(done) / took.count());
} catch (const std::exception& error) {
  must(false, error.what());
}
