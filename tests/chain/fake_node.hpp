#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <boost/json.hpp>
#include <list>
#include <mutex>
#include <thread>

#include "chain/rpc/endpoints.hpp"
#include "chain/rpc/replies.hpp"
#include "tests/net/test_socket.hpp"

namespace chain {

/// A JSON-RPC server on 127.0.0.1, for what a real node cannot be made to do. It answers a batch
/// backwards. The handler runs under one lock, which a test takes by `with_lock`.
class FakeNode {
 public:
  using Handler = std::function<rpc::Answer(std::string_view method, const rpc::Json& params)>;

  FakeNode(std::uint64_t chain_id, Handler handler)
      : chain_id_(chain_id), handler_(std::move(handler)) {
    listener_.listen();
    acceptor_ = std::thread([this] { accept_forever(); });
  }

  ~FakeNode() {
    with_lock([&] { return stopping_ = true; });
    try {
      net::TestSocket().connect(listener_.port());
    } catch (const std::system_error& error) {
      ADD_FAILURE() << error.what();
    }
    acceptor_.join();
    for (Peer& peer : peers_) {
      ::shutdown(peer.socket.get(), SHUT_RDWR);
      peer.thread.join();
    }
  }

  [[nodiscard]] std::string host() const { return fmt::format("127.0.0.1:{}", listener_.port()); }
  [[nodiscard]] rpc::Url url() const {
    return rpc::Url::parse("http://" + host() + "/v2/s3cr3t-key").value();
  }

  template <class Function>
  std::invoke_result_t<Function> with_lock(const Function& function) {
    const std::lock_guard lock(mutex_);
    return function();
  }

  /// Sends these bytes in place of each reply. With none at all, it hangs.
  void break_with(std::optional<std::string> bytes) {
    with_lock([&] { broken_ = std::move(bytes); });
  }
  [[nodiscard]] int messages() {
    return with_lock([&] { return messages_; });
  }

  [[nodiscard]] static std::string http(int status, std::string_view body,
                                        std::string_view headers = "") {
    return fmt::format("HTTP/1.1 {} X\r\n{}Content-Length: {}\r\n\r\n{}", status, headers,
                       body.size(), body);
  }
  [[nodiscard]] static rpc::Answer fault(std::int64_t code, std::string message) {
    return rpc::Answer(tl::unexpect, rpc::Fault{code, std::move(message)});
  }

 private:
  struct Peer {
    net::TestSocket socket;
    std::thread thread;
  };

  void accept_forever() {
    while (!with_lock([&] { return stopping_; })) {
      try {
        Peer& peer = peers_.emplace_back(Peer{listener_.accept()});
        peer.thread = std::thread([this, &peer] { serve(peer.socket); });
      } catch (const std::system_error&) {
        continue;  // Nobody came for a while.
      }
    }
  }

  void serve(net::TestSocket& socket) {
    constexpr std::string_view length = "Content-Length: ";
    for (;;) {
      const std::string head = socket.read_through("\r\n\r\n");
      const std::size_t at = head.find(length);
      if (at == std::string::npos) return;
      boost::json::error_code cut_short;
      const rpc::Json body =
          boost::json::parse(socket.read(std::stoul(head.substr(at + length.size()))), cut_short);
      if (cut_short) return;
      socket.send(with_lock([&] {
        ++messages_;
        return broken_ ? *broken_ : http(200, boost::json::serialize(answer(body)));
      }));
    }
  }

  rpc::Json answer(const rpc::Json& request) {
    if (request.is_array()) {
      boost::json::array replies;
      for (const rpc::Json& one : request.as_array()) replies.insert(replies.begin(), answer(one));
      return replies;
    }
    const std::string_view method = request.at("method").as_string();
    const rpc::Answer given = method == "eth_chainId"
                                  ? rpc::Answer(rpc::Json(rpc::write_quantity(chain_id_)))
                                  : handler_(method, request.at("params"));
    boost::json::object reply{{"jsonrpc", "2.0"}, {"id", request.at("id")}};
    if (given) {
      reply["result"] = *given;
    } else {
      reply["error"] = {{"code", given.error().code}, {"message", given.error().message}};
    }
    return reply;
  }

  const std::uint64_t chain_id_;
  const Handler handler_;
  net::TestSocket listener_ = net::TestSocket::bound();
  std::mutex mutex_;
  bool stopping_ = false;
  int messages_ = 0;
  std::optional<std::string> broken_;
  std::list<Peer> peers_;
  std::thread acceptor_;
};

/// Its hash is its number plus a million.
inline rpc::Json fake_block(std::uint64_t number, std::uint64_t seconds = 1'800'000'000,
                            std::uint64_t base_fee = 7) {
  return {{"number", rpc::write_quantity(number)},
          {"hash", format_word(word_of(1'000'000 + number))},
          {"parentHash", format_word(word_of(1'000'000 + number - 1))},
          {"timestamp", rpc::write_quantity(seconds)},
          {"baseFeePerGas", rpc::write_quantity(base_fee)}};
}

}  // namespace chain
