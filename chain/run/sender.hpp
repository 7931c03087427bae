#pragma once

#include "chain/evm/transaction.hpp"
#include "chain/funding/sending.hpp"
#include "chain/run/fees.hpp"
#include "chain/run/hub.hpp"
#include "chain/run/keys.hpp"
#include "chain/run/pledges.hpp"

namespace chain {

/// The hold lane or the settlement lane, by the steps of chain/funding/sending.hpp.
class Sender {
 public:
  /// geth's pool is sure to keep this many of one sender's transactions.
  static constexpr std::size_t max_pending = 16;

  Sender(Hub& hub, Lane lane, Pledges& pledges, rpc::Client client, std::stop_token stop)
      : hub_(hub),
        settings_(hub.settings),
        lane_{hub.id, lane},
        pledges_(pledges),
        client_(std::move(client)),
        stop_(std::move(stop)) {}

  /// Until it is stopped.
  void run();

 private:
  /// A journaled transaction that has not been retired.
  struct Flight {
    SentTransaction sent;
    // While it is pending.
    rpc::SendOutcome outcome;
    Clock::time_point since = Clock::now();
    Clock::time_point next_send;
    Clock::time_point priced_at = Clock::now();
    // Once it has landed. There are no hashes if only the sender's nonce says that it has.
    std::uint64_t block = 0;
    Word block_hash{};
    Word hash{};
  };
  using Receipts = std::vector<std::optional<rpc::Receipt>>;

  // sender.cpp
  void turn();
  base::Result<> read_rows();
  base::Result<> load();
  base::Result<> choose_key(const Word& block);
  base::Result<> look();
  base::Result<> sign_due();
  base::Result<EvmTransaction> make_batch(std::vector<Call>& calls, Fees fees);
  base::Result<EvmTransaction> make_deployment();
  base::Result<> sign(const EvmTransaction& transaction, const SigningKey& key,
                      SentTransaction& sent);
  base::Result<> send_pending();
  base::Result<> replace_overdue();
  base::Result<> fill_gap();
  [[nodiscard]] std::string obstacle() const;
  void publish(const base::Result<>& outcome);
  [[nodiscard]] std::uint64_t next_nonce() const;
  [[nodiscard]] std::uint64_t affordable_gas(Fees fees) const;
  [[nodiscard]] bool is_used(const Flight& flight) const;
  [[nodiscard]] bool is_overdue(const Flight& flight) const;
  /// Null if there is none of the present key whose nonce is unused.
  [[nodiscard]] const Flight* first_waiting() const;
  void add_pending(SentTransaction sent);

  // sender_receipts.cpp
  /// One for each flight: that of whichever version is in a block.
  base::Result<Receipts> receipts_of(std::span<const Flight> flights);
  base::Result<std::vector<Verdict>> verdicts_of(const Flight& flight, const rpc::Receipt& receipt);
  void note(const Flight& flight, const rpc::Receipt& receipt, std::span<const Verdict> verdicts,
            tables::Step& step) const;
  base::Result<> poll_receipts();
  base::Result<> notice_reorganization();
  base::Result<> retire_final();

  Hub& hub_;
  const ChainSettings& settings_;
  const LaneKey lane_;
  Pledges& pledges_;
  rpc::Client client_;
  std::stop_token stop_;

  // As of this turn's start.
  Chain chain_;
  Watch watch_;
  LaneState state_;
  std::vector<SigningKey> keys_;
  Hub::Head head_;

  // As of the last look at the chain.
  std::optional<Address> named_key_;  ///< By the contract.
  std::optional<SigningKey> key_;
  std::optional<std::int64_t> gas_gwei_;
  std::map<Address, std::uint64_t> nonces_;  ///< Of the key, and of earlier ones with flights.
  std::uint64_t looked_at_block_ = 0;

  bool is_loaded_ = false;
  std::vector<Flight> pending_;   ///< By sender and nonce.
  std::deque<Flight> landed_;     ///< Oldest first.
  std::optional<Flight> anchor_;  ///< The newest that had landed at the last chores.
  std::string error_;
  Clock::time_point next_signing_;
  Clock::time_point next_poll_;
  Clock::time_point next_chores_;
  Clock::time_point next_look_;
};

}  // namespace chain
