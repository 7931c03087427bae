#pragma once

#include "chain/funding/sending.hpp"
#include "chain/run/hub.hpp"
#include "chain/run/pledges.hpp"
#include "net/http_pool.hpp"

namespace chain {

struct Maker {
  MakerSettings settings;
  std::string token;
};

/// Reads its token. An error names the file.
[[nodiscard]] base::Result<Maker> load_maker(const MakerSettings& settings);

/// Carries out a chain's orders at wallets' makers, many at once, so that a slow one delays no
/// other.
class MakerLane {
 public:
  /// To one host. One more fails at once, and is tried again later.
  static constexpr std::size_t max_requests = 256;

  /// `makers` must outlive it.
  MakerLane(Hub& hub, std::span<const Maker> makers, Pledges& pledges,
            std::unique_ptr<net::HttpPool> pool, std::stop_token stop)
      : hub_(hub),
        makers_(makers),
        pledges_(pledges),
        stop_(std::move(stop)),
        pool_(std::move(pool)) {}

  /// Until it is stopped.
  void run();

 private:
  /// To an order or, with none, to the question of a source's balance.
  struct Reply {
    OrderId order;
    SourceId source;
    bool burns = false;
    base::Result<net::HttpReply> http;
  };

  base::Result<> ask_due();
  base::Result<> ask_balances();
  base::Result<> ask_balance(SourceId source);
  void ask(const SourceProfile& wallet, const std::string& path, net::HttpPool::Post request,
           Reply reply);
  base::Result<> note_replies();

  Hub& hub_;
  std::span<const Maker> makers_;
  Pledges& pledges_;
  std::stop_token stop_;
  std::set<OrderId> asked_;
  std::set<SourceId> asked_balances_;
  std::string error_;
  Clock::time_point next_balances_;
  std::mutex mutex_;  ///< Guards the replies.
  std::vector<Reply> replies_;
  std::unique_ptr<net::HttpPool> pool_;
};

}  // namespace chain
