#pragma once

#include <functional>
#include <memory>

#include "chain/evm/safe_transaction.hpp"
#include "chain/run/settings.hpp"
#include "hsm/device.hpp"
#include "hsm/keyring.hpp"
#include "issuing/funding.hpp"
#include "store/store.hpp"

namespace chain {

struct Tables;

/// Each is empty until its key has been made.
struct KeyAddresses {
  std::optional<Address> hold;
  std::optional<Address> settlement;
  std::optional<Address> cosigner;
};

/// Of the current versions of the keys NAME-hold, NAME-settlement and NAME-cosigner.
[[nodiscard]] KeyAddresses key_addresses(const tables::Reader& stored, std::string_view chain_name);

struct LaneStatus {
  Lane lane{};
  std::optional<Address> sender;         ///< Empty until it has a key that it may use.
  std::optional<std::int64_t> gas_gwei;  ///< The sender's balance, once a node has told it.
  bool is_low_on_gas = false;
  bool is_stuck = false;
  std::uint64_t next_nonce = 0;
  std::size_t pending = 0;  ///< Transactions that are in no block, or requests to makers.
  std::size_t unfinal = 0;  ///< Transactions in a block that is not final.
  std::string error;        ///< Why it cannot go on, if it cannot.
};

/// What the threads know.
struct LiveStatus {
  Chain chain;  ///< These three as the watcher last read them, which it does even while nodes fail.
  Watch watch;
  Exposure exposure;
  std::vector<rpc::EndpointStatus> endpoints;
  std::vector<LaneStatus> lanes;      ///< Hold, settlement and, if there is a [[maker]], maker.
  std::string error;                  ///< The watcher's.
  std::uint64_t reorganizations = 0;  ///< Since the start.
};

/// The chain against the ledger, both as of the last final block.
struct Report {
  static constexpr std::size_t max_lines = 1'000;

  struct Line {
    /// "escrow" (the contract's count of its holds), "escrow_balance" (its tokens, of which anyone
    /// may give it more), "vaults" (their sum), "vault", "safe", "strays", "stray_collected" or
    /// "stray_refunded".
    std::string_view subject;
    Address address{};
    std::int64_t ledger = 0;
    std::int64_t chain = 0;
    bool agrees = false;
  };

  struct Debt {
    base::Money amount;
    std::int64_t wallets = 0;
  };

  Block block;
  bool agrees = false;
  std::vector<Line> lines;  ///< Sums, strays, then addresses: first those that disagree.
  std::size_t lines_left_out = 0;
  std::vector<Debt> debts;          ///< One for each currency that has any.
  std::int64_t refund_fund = 0;     ///< The tokens that the refunds contract has left.
  std::int64_t gas_spent_gwei = 0;  ///< As booked.
};

/// All must outlive the Runner's `stop`.
struct Dependencies {
  store::Store& store;
  Tables& tables;
  const hsm::Keyring& keyring;
  hsm::Tables& key_tables;
  hsm::Device& device;
};

/// Each chain's threads: its watcher and its lanes. Any thread may call it, except those of the
/// store. A name that no [[chain]] has is `not_found`.
class Runner {
 public:
  using Done = std::function<void()>;

  /// Registers the chains and reads the makers' tokens, and waits for no node. With no chain, it
  /// starts no thread.
  [[nodiscard]] static base::Result<std::unique_ptr<Runner>> start(Settings settings,
                                                                   const Dependencies& parts);

  /// It stops first.
  virtual ~Runner() = default;

  /// Calls every `done` that is owed, and ends the threads within about a second. Call it before
  /// the device and the store stop. The other functions stay safe to call.
  virtual void stop() = 0;

  [[nodiscard]] virtual const Settings& settings() const = 0;

  /// Never waits, so even the store's threads may call it. It calls `done` exactly once, from any
  /// thread, also this one: when the fate of that hold is durable, or after `time_left`.
  virtual void await(issuing::PledgeId pledge, std::chrono::milliseconds time_left, Done done) = 0;

  /// From memory.
  [[nodiscard]] virtual base::Result<LiveStatus> status(std::string_view name) const = 0;

  // The rest wait for the HSM, the store or a node, and are `unavailable` if that fails.

  /// Makes those that are missing, and commits them.
  [[nodiscard]] virtual base::Result<KeyAddresses> make_keys(std::string_view name) = 0;
  /// For order_deployment. It refuses one that would fail, or whose keys are missing.
  [[nodiscard]] virtual base::Result<Blueprint> prepare_deployment(std::string_view name) = 0;
  /// For `resume`. It asks a node only if the chain is paused or has halted.
  [[nodiscard]] virtual base::Result<Resumption> prepare_resumption(std::string_view name) = 0;
  [[nodiscard]] virtual base::Result<Report> report(std::string_view name) = 0;

  /// Signs with the version of NAME-cosigner whose address is `cosigner`. It judges nothing: let
  /// the signature out only once `chain::cosign` has allowed it, and that is durable.
  [[nodiscard]] virtual base::Result<Signature> sign_as_cosigner(
      std::string_view name, const Address& cosigner, const Address& safe,
      const SafeTransaction& transaction) = 0;
};

}  // namespace chain
