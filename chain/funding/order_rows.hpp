#pragma once

#include "chain/funding/purse_rows.hpp"

// What we ask of a chain or of a wallet's maker. The enums' numbers are stored.
namespace chain {

enum class OrderKind : std::uint8_t {
  none = 0,
  deploy = 1,
  open = 2,     ///< A vault or a Safe.
  hold = 3,     ///< In escrow, or at the maker.
  capture = 4,  ///< From an escrow hold.
  release = 5,  ///< Of either kind of hold, or of a part.
  collect = 6,  ///< From a vault or a Safe.
  withdraw = 7,
  refund = 8,
};
[[nodiscard]] std::string_view name_of(OrderKind kind);

enum class OrderStatus : std::uint8_t {
  waiting = 0,  ///< For its hold to be final.
  queued = 1,
  sent = 2,
  done = 3,    ///< In a final block.
  failed = 4,  ///< It can never take effect.
};
[[nodiscard]] std::string_view name_of(OrderStatus status);

/// Why an order was last refused.
enum class Cause : std::uint8_t {
  none = 0,
  no_funds = 1,
  no_allowance = 2,
  over_cap = 3,
  expired = 4,
  refused = 5,   ///< For another reason, such as a frozen address.
  reverted = 6,  ///< Its whole transaction was.
  reclaimed = 7,
  not_needed = 8,
};
[[nodiscard]] std::string_view name_of(Cause cause);

/// See strays.hpp.
enum class Origin : std::uint8_t {
  ordered = 0,
  stray = 1,         ///< Only the chain knew of it.
  met_by_stray = 2,  ///< A stray had moved its money, so it was never sent.
};
[[nodiscard]] std::string_view name_of(Origin origin);

/// Its id works once, so it can be sent again whenever its fate is in doubt.
struct Order {
  static constexpr tables::Spec spec{232, "chain_orders", tables::Residency::cached};
  OrderId id;
  ChainId chain;
  SourceId source;
  base::TenantId tenant;
  OrderKind kind{};
  Lane lane{};
  OrderStatus status{};
  std::int64_t amount = 0;
  std::int64_t fiat = 0;  ///< What it pays into the wallet or, for a refund, out of it.
  issuing::TransactionId transaction;
  OrderId hold;  ///< That it takes from.
  /// Of a hold, what is in escrow or at the maker. Of a release at a maker, what is to stay there.
  std::int64_t standing = 0;

  // For a hold.
  Rate rate;
  std::int64_t left = 0;            ///< Not yet given to a capture or a release.
  std::vector<OrderId> dependents;  ///< The open ones of those.
  bool is_pledge = false;           ///< An authorization is waiting for it.
  bool has_landed = false;          ///< In a block, though perhaps not a final one.

  std::uint32_t attempts = 0;
  Cause cause{};
  std::int64_t shortfall = 0;
  bool is_overdue = false;
  base::Instant due;             ///< While it is queued.
  std::uint64_t last_nonce = 0;  ///< Of the last transaction that took it.
  Word transaction_hash{};       ///< Once it is done.
  base::Instant created;
  base::Instant updated;
  Origin origin{};
  bool shuns_strays = false;  ///< Its purchase was approved since the restore, and is covered.

  [[nodiscard]] bool collects() const {
    return kind == OrderKind::capture || kind == OrderKind::collect;
  }
  [[nodiscard]] bool is_open() const { return status < OrderStatus::done; }
  /// A hold that nothing needs any more.
  [[nodiscard]] bool is_unwanted() const {
    return kind == OrderKind::hold && !is_pledge && left == 0 && dependents.empty();
  }

  static auto fields(auto& self) {
    return std::tie(self.chain, self.source, self.tenant, self.kind, self.lane, self.status,
                    self.amount, self.fiat, self.transaction, self.hold, self.standing, self.rate,
                    self.left, self.dependents, self.is_pledge, self.has_landed, self.attempts,
                    self.cause, self.shortfall, self.is_overdue, self.due, self.last_nonce,
                    self.transaction_hash, self.created, self.updated, self.origin,
                    self.shuns_strays);
  }
};

/// Whether some of its money has moved already, so that it must not be sent as it is.
[[nodiscard]] inline bool is_met_by_strays(const Order& order, const Source& keeper) {
  return order.collects() ? keeper.stray_collected > 0 && !order.shuns_strays
                          : order.kind == OrderKind::refund && keeper.stray_refunded > 0;
}

[[nodiscard]] Word onchain_id(const Chain& chain, OrderId order);
/// None for an id that is not of this chain's making.
[[nodiscard]] OrderId order_named(const Chain& chain, const Word& id);

struct Queued {
  static constexpr tables::Spec spec{233, "queued_orders", tables::Residency::cached};

  struct Key {
    LaneKey lane;
    base::Instant due;
    OrderId order;

    static auto fields(auto& self) { return std::tie(self.lane, self.due, self.order); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;

  static auto fields(auto& /*self*/) { return std::tie(); }
};

struct SourceOrder : tables::Membership<SourceId, OrderId> {
  static constexpr tables::Spec spec{234, "source_orders", tables::Residency::cached};
};

/// Journaled before it is sent, and kept until its block is final.
struct SentTransaction {
  static constexpr tables::Spec spec{235, "chain_transactions", tables::Residency::cached};
  static constexpr std::size_t max_orders = 50;

  struct Key {
    LaneKey lane;
    Address sender{};
    std::uint64_t nonce = 0;

    static auto fields(auto& self) { return std::tie(self.lane, self.sender, self.nonce); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::vector<OrderId> orders;
  std::string raw;            ///< The last that was signed for this nonce.
  std::vector<Word> hashes;   ///< Of all that were.
  std::uint64_t max_fee = 0;  ///< This and the next are in wei for a unit of gas.
  std::uint64_t tip = 0;
  std::uint64_t gas = 0;
  base::Instant signed_at;

  static auto fields(auto& self) {
    return std::tie(self.orders, self.raw, self.hashes, self.max_fee, self.tip, self.gas,
                    self.signed_at);
  }
};

}  // namespace chain
