#pragma once

#include <map>

#include "base/money.hpp"
#include "base/time.hpp"
#include "chain/evm/word.hpp"
#include "tables/membership.hpp"

// What is known of each chain. Token amounts are in USDC's minor unit, here and in the other rows.
// The enums' numbers are stored.
namespace chain {

using tables::About;

struct ChainTag;
using ChainId = base::Id<ChainTag>;

inline constexpr std::uint64_t max_chains = 100;

[[nodiscard]] constexpr base::Currency token_of(ChainId chain) {
  return static_cast<base::Currency>(base::first_token_number + chain.number);
}
/// Its own coin, in gwei.
[[nodiscard]] constexpr base::Currency gas_of(ChainId chain) {
  return static_cast<base::Currency>(base::first_gas_number + chain.number);
}

/// The settings that deciding code needs. They are not stored.
struct Policy {
  std::chrono::milliseconds max_head_age{15'000};
  std::int64_t max_unfinal = 10'000'000'000;
  /// How long after its expiry a hold must still be safe from its holder's exit.
  std::chrono::seconds clearing_margin = std::chrono::days(7);
  bool refund_before_clearing = false;
  std::map<std::uint16_t, std::uint16_t> padding_bps;  ///< By merchant category.
};

struct Contracts {
  Address issuer{};
  Address escrow{};
  Address vaults{};
  Address accounts{};
  Address module{};
  Address refunds{};

  static auto fields(auto& self) {
    return std::tie(self.issuer, self.escrow, self.vaults, self.accounts, self.module,
                    self.refunds);
  }
};

/// The arguments of CardIssuer's constructor, but for the token.
struct Blueprint {
  Address offramp{};
  Address owner{};
  Address hold_key{};
  Address settlement_key{};
  Address safe_singleton{};
  Address safe_factory{};
  std::uint32_t delay_seconds = 0;

  static auto fields(auto& self) {
    return std::tie(self.offramp, self.owner, self.hold_key, self.settlement_key,
                    self.safe_singleton, self.safe_factory, self.delay_seconds);
  }
};

/// Starts each order's id on the chain, so that an id tells nothing and no other deployment has it.
using Salt = std::array<char, 24>;

struct Chain {
  static constexpr tables::Spec spec{220, "chains"};
  ChainId id;
  std::string name;
  std::uint64_t chain_id = 0;  ///< EIP-155's.
  Address token{};
  Salt salt{};
  Blueprint blueprint;  ///< Set once a deployment is ordered.
  Contracts contracts;
  std::uint64_t epoch = 0;  ///< The store's. It rises with each restore.
  bool is_paused = false;   ///< By a restore: nothing is signed until an operator says so.
  bool is_halted = false;   ///< A final block was replaced, or could not be booked.
  /// Settlement waits for this block to be final, so that every stray up to it is booked first.
  std::uint64_t settles_from = 0;

  [[nodiscard]] bool is_deployed() const { return contracts.issuer != Address{}; }

  static auto fields(auto& self) {
    return std::tie(self.name, self.chain_id, self.token, self.salt, self.blueprint, self.contracts,
                    self.epoch, self.is_paused, self.is_halted, self.settles_from);
  }
};

struct Block {
  std::uint64_t number = 0;
  Word hash{};
  std::chrono::sys_seconds time;

  static auto fields(auto& self) { return std::tie(self.number, self.hash, self.time); }
};

/// What a node says when an operator resumes its chain.
struct Resumption {
  Block final;  ///< The canonical block with the number of our last final one.
  std::uint64_t head = 0;
};

/// A log's place.
struct Place {
  std::uint64_t block = 0;
  std::uint32_t index = 0;

  static auto fields(auto& self) { return std::tie(self.block, self.index); }
  friend auto operator<=>(const Place&, const Place&) = default;
};

/// How far the watcher has come.
struct Watch {
  static constexpr tables::Spec spec{221, "chain_watches", tables::Residency::resident, true};
  About<ChainId> id;
  Block seen;    ///< Every log up to here has been noted. Its time says how fresh all else is.
  Block final;   ///< Every log up to here has been booked. It has no hash until the watch begins.
  Place booked;  ///< The last log that was. It may be ahead of `final`.
  bool is_blocked = false;   ///< The token is paused, or has frozen our escrow or the offramp.
  std::uint64_t strays = 0;  ///< Orders of no source that we know, until they are acknowledged.
  std::int64_t stray_amount = 0;  ///< Theirs.

  /// The books then stand between two blocks.
  [[nodiscard]] bool is_booking() const { return booked.block > final.number; }

  static auto fields(auto& self) {
    return std::tie(self.seen, self.final, self.booked, self.is_blocked, self.strays,
                    self.stray_amount);
  }
};

struct Exposure {
  static constexpr tables::Spec spec{222, "chain_exposures", tables::Residency::resident, true};
  About<ChainId> id;
  std::int64_t unfinal = 0;  ///< In escrow holds that are asked for or made, and not yet final.
  std::int64_t open_orders = 0;

  static auto fields(auto& self) { return std::tie(self.unfinal, self.open_orders); }
};

enum class Lane : std::uint8_t { hold = 0, settlement = 1, maker = 2 };
[[nodiscard]] std::string_view name_of(Lane lane);

struct LaneKey {
  ChainId chain;
  Lane lane{};

  static auto fields(auto& self) { return std::tie(self.chain, self.lane); }
  friend bool operator==(const LaneKey&, const LaneKey&) = default;
};

struct LaneState {
  static constexpr tables::Spec spec{223, "chain_lanes"};
  LaneKey id;
  Address sender{};
  std::uint64_t next_nonce = 0;
  bool is_stuck = false;

  static auto fields(auto& self) { return std::tie(self.sender, self.next_nonce, self.is_stuck); }
};

enum class ChainStatus : std::uint8_t { undeployed, ready, stale, blocked, paused, halted };
[[nodiscard]] std::string_view name_of(ChainStatus status);
/// Cards are approved only while it is `ready`.
[[nodiscard]] ChainStatus status_of(const Chain& chain, const Watch& watch, const Policy& policy,
                                    base::Instant now);

}  // namespace chain
