#pragma once

#include <condition_variable>
#include <deque>
#include <set>

#include "chain/funding/purse_rows.hpp"
#include "chain/rpc/client.hpp"
#include "chain/run/runner.hpp"

// Inside chain/run/: what one chain's threads share.
namespace chain {

using rpc::Clock;

/// What `function` makes of a snapshot.
template <class Function>
[[nodiscard]] auto read_from(store::Store& store, const Function& function) {
  std::invoke_result_t<Function, const tables::Reader&> value{};
  return store.read([&](const tables::Reader& stored) { value = function(stored); }).map([&] {
    return std::move(value);
  });
}

/// Submits them together, so that they can share a sync, and waits for all. Some may be durable
/// though it fails.
[[nodiscard]] base::Result<> run_steps(store::Store& store,
                                       const std::vector<store::Decide>& steps);

[[nodiscard]] Block stored_form(const rpc::Block& block);

/// One thread sleeps on it, and any may ring it. A ring is kept until the next sleep.
class Bell {
 public:
  void ring();
  void sleep_until(Clock::time_point time, const std::stop_token& stop);

 private:
  std::mutex mutex_;
  std::condition_variable_any rung_;
  bool is_rung_ = false;
};

/// Sources whose balance is to be asked for: each once, and oldest first. For any thread.
class Backlog {
 public:
  void add(SourceId source);
  [[nodiscard]] std::vector<SourceId> take(std::size_t most);
  [[nodiscard]] std::size_t size() const;

 private:
  mutable std::mutex mutex_;
  std::deque<SourceId> queue_;
  std::set<SourceId> members_;
};

/// A chain's settings, its nodes, and what its threads tell each other. For any thread.
class Hub {
 public:
  /// Who waits for the answers. Only routine work lets an endpoint rest in full.
  enum class Caller : std::uint8_t { routine, person, authorization };

  struct Head {
    rpc::Block block;
    Clock::time_point seen_at;  ///< First.
  };

  Hub(ChainId its_id, const ChainSettings& its_settings, const Dependencies& its_parts)
      : id(its_id),
        settings(its_settings),
        parts(its_parts),
        endpoints(settings.name, settings.chain_id, settings.rpc) {}

  [[nodiscard]] base::Result<rpc::Client> connect(std::stop_token stop, Caller caller);

  /// Empty until the watcher has had an answer.
  [[nodiscard]] std::optional<Head> head() const;
  void set_head(const rpc::Block& block);

  [[nodiscard]] LiveStatus status() const;
  /// These two log an error when it begins. The second reads the store.
  void publish(LaneStatus lane);
  void publish_watcher(std::string error, std::uint64_t reorganizations);

  const ChainId id;
  const ChainSettings& settings;
  const Dependencies parts;
  rpc::Endpoints endpoints;
  Bell hold_bell;
  Bell maker_bell;
  Backlog maker_balances;

 private:
  void log_new_error(std::string_view who, const std::string& before, const std::string& now);

  mutable std::mutex mutex_;  ///< Guards the rest.
  std::optional<Head> head_;
  LiveStatus status_;
  std::map<std::string_view, Clock::time_point> quiet_until_;
};

}  // namespace chain
