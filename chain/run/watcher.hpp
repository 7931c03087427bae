#pragma once

#include "chain/run/balances.hpp"

namespace chain {

/// Follows a chain by the steps of chain/funding/watching.hpp.
class Watcher {
 public:
  Watcher(Hub& hub, rpc::Client client, std::stop_token stop)
      : hub_(hub), client_(std::move(client)), stop_(std::move(stop)), balances_(hub) {}

  /// Until it is stopped.
  void run();

 private:
  struct Rows {
    Chain chain;
    Watch watch;
  };

  /// Blocks with deposits, or the like, that are too new to count.
  struct Unconfirmed {
    std::uint64_t after = 0;
    std::uint64_t through = 0;
    Clock::time_point due;
  };

  using Change = void (*)(Tables&, std::span<const Sighting>, tables::Step&);

  base::Result<> turn();
  base::Result<Rows> rows();
  base::Result<> start_over(const Rows& known);
  base::Result<> check_final(const Watch& watch);
  [[nodiscard]] bool is_behind(const rpc::Block& head) const;
  void suspect_lag(const rpc::Block& head);
  base::Result<> follow(const Rows& known, const rpc::Block& head);
  base::Result<bool> take_logs(const Chain& chain, const rpc::Scan& scan);
  base::Result<> check_blocking(const Chain& chain, const rpc::Block& head);
  base::Result<> chores(const Rows& known, const rpc::Block& head);
  base::Result<> commit_seen();
  base::Result<> confirm_due();
  base::Result<> book_final(const Watch& watch);
  /// For a change that erases them. False if some are left for the next turn.
  base::Result<bool> drain(std::uint64_t through, Change change);
  base::Result<> reorganized();

  Hub& hub_;
  rpc::Client client_;
  std::stop_token stop_;
  Balances balances_;

  bool must_start_over_ = true;
  bool has_rewound_ = false;
  bool has_caught_up_ = false;  ///< With the head, since it last started over.
  bool has_more_ = false;       ///< So the next turn does not wait.
  rpc::Block seen_;             ///< Ahead of Watch::seen by blocks that had nothing for us.
  bool is_committed_ = true;    ///< `seen_` and `is_blocked_`.
  bool is_blocked_ = false;
  std::size_t denials_ = 0;               ///< Of the last final block, one after another.
  std::map<std::uint64_t, Word> recent_;  ///< What `seen_` has been, by number.
  std::deque<Unconfirmed> unconfirmed_;
  Clock::time_point next_chores_;
  Clock::time_point next_blocking_check_;
  Clock::time_point last_progress_ = Clock::now();
  std::uint64_t reorganizations_ = 0;
};

}  // namespace chain
