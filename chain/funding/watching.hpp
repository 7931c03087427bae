#pragma once

#include <span>

#include "chain/funding/order_rows.hpp"
#include "tables/step.hpp"

// The watcher's steps. A log is a sighting until its block is final. A sighting has only effects
// that can be taken back: it stops a card at once, and a deposit counts once it is confirmed.
//
//   At the start, and when `seen` is no longer canonical:  rewind, and forget every sighting.
//   For each range after `seen`:  note_logs, first of the orders and then of the rest; advance.
//   For blocks that have been seen for long enough:  confirm.
//   For final blocks up to `seen`:  book, in order; finish_booking.
//
// Give a step no more than `max_sightings_per_step`.
namespace chain {

struct Tables;

inline constexpr std::size_t max_sightings_per_step = 50;

enum class LogKind : std::uint8_t {
  none = 0,
  transfer = 1,    ///< Of the token, from `account` to `other`.
  order_done = 2,  ///< Any order's success, by its own contract. `account` is its party.
  reclaimed = 3,
  nonce_used = 4,    ///< A Safe's ExecutionSuccess or ExecutionFailure.
  safe_changed = 5,  ///< Owners, threshold, guard, handler or modules, but for enabling ours.
  exit_started = 6,  ///< These three by the module or by the vaults.
  exit_cancelled = 7,
  exit_finished = 8,
  cap_set = 9,           ///< By the module, as is the next.
  session_key_set = 10,  ///< To `other`.
  blacklisted = 11,
  unblacklisted = 12,
};

struct Log {
  Place place;
  LogKind kind{};
  Address account{};
  Address other{};
  Word id{};  ///< An order's or, if it is reclaimed, a hold's.
  std::int64_t amount = 0;
  Word transaction_hash{};
  OrderKind order{};
  OrderId hold;  ///< That a capture or a release took from.

  static auto fields(auto& self) {
    return std::tie(self.kind, self.account, self.other, self.id, self.amount,
                    self.transaction_hash, self.order, self.hold);
  }
};

struct Sighting {
  static constexpr tables::Spec spec{236, "chain_sightings"};

  struct Key {
    ChainId chain;
    Place place;

    static auto fields(auto& self) { return std::tie(self.chain, self.place); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  Log log;
  SourceId source;    ///< At `account`.
  SourceId receiver;  ///< At `other`, for a transfer.
  bool is_confirmed = false;

  static auto fields(auto& self) {
    return std::tie(self.log, self.source, self.receiver, self.is_confirmed);
  }
};

/// The sources at an address. One that is not guarded wants `note_balance` after a transfer.
[[nodiscard]] std::vector<Source> sources_at(const tables::Reader& stored, ChainId chain,
                                             const Address& address);
/// Whether `note_logs` would keep it, so that other people's need not reach the writer.
[[nodiscard]] bool concerns_us(const tables::Reader& stored, ChainId chain, const Log& log);

/// In order, in the blocks after `after` and up to `through`. It may give one more than `most`.
[[nodiscard]] std::vector<Sighting> sightings_in(const tables::Reader& stored, ChainId chain,
                                                 std::uint64_t after, std::uint64_t through,
                                                 std::size_t most);

/// Cards decline until the watcher has caught up again. A watch that has not begun starts at
/// `final`, the node's last final block.
void rewind(Tables& tables, ChainId chain, const Block& final, tables::Step& step);
void forget(Tables& tables, std::span<const Sighting> sightings, tables::Step& step);

/// It passes over those that it has had.
void note_logs(Tables& tables, ChainId chain, std::span<const Log> logs, tables::Step& step);
void advance(Tables& tables, ChainId chain, const Block& seen, bool is_blocked, tables::Step& step);

/// Only a deposit is changed, and only once.
void confirm(Tables& tables, std::span<const Sighting> sightings, tables::Step& step);

/// Makes their postings, ends their orders, and erases them.
void book(Tables& tables, std::span<const Sighting> sightings, tables::Step& step);
void finish_booking(Tables& tables, ChainId chain, const Block& final, tables::Step& step);

/// `Watch::final` is no longer canonical, so the books may be wrong. Only an operator can go on.
void halt(Tables& tables, ChainId chain, tables::Step& step);

/// What the node or the maker says of a source that is not guarded. More money collects a debt.
void note_balance(Tables& tables, SourceId source, std::int64_t amount, tables::Step& step);

}  // namespace chain
