#pragma once

#include "chain/funding/chain_rows.hpp"
#include "chain/funding/rate.hpp"
#include "issuing/event.hpp"

// What stands behind each mirror wallet. The enums' numbers are stored.
namespace chain {

struct SourceTag {
  static constexpr std::string_view prefix = "src";
};
using SourceId = base::Id<SourceTag>;

struct OrderTag {
  static constexpr std::string_view prefix = "ord";
};
using OrderId = base::Id<OrderTag>;

enum class Strategy : std::uint8_t {
  none = 0,
  prepaid = 1,
  escrow = 2,
  cosigner = 3,
  maker = 4,  ///< A Safe whose cosigner is the wallet's maker.
};
[[nodiscard]] std::string_view name_of(Strategy strategy);

/// Whether its money cannot leave without us, so that a hold needs nobody's word.
[[nodiscard]] constexpr bool is_guarded(Strategy strategy) {
  return strategy == Strategy::prepaid || strategy == Strategy::cosigner;
}

enum class SourceStatus : std::uint8_t {
  opening = 0,
  active = 1,
  exiting = 2,
  exited = 3,
  frozen = 4
};
[[nodiscard]] std::string_view name_of(SourceStatus status);

/// An address that a wallet draws on. Each authorization writes this row, so it has only figures.
struct Source {
  static constexpr tables::Spec spec{225, "funding_sources"};
  SourceId id;
  ChainId chain;
  ledger::AccountId wallet;
  Strategy strategy{};
  std::int64_t reserved = 0;  ///< For card holds.
  std::int64_t outgoing = 0;  ///< Ordered out of it, and not yet final.
  std::int64_t cosigned = 0;  ///< The most that signatures which can still be used would move.

  // Not for escrow, where an address had a life before us.
  std::int64_t balance = 0;      ///< At the last final block.
  std::int64_t unfinal_in = 0;   ///< Confirmed since.
  std::int64_t unfinal_out = 0;  ///< Seen since.
  std::int64_t reported = 0;     ///< As the node or the maker last said, if it is not guarded.

  // For a Safe.
  std::int64_t cap = 0;
  std::uint32_t cap_period = 0;  ///< The module's 30 days, in which so much has been collected.
  std::int64_t cap_used = 0;
  std::uint64_t nonce = 0;  ///< The next, with those counted whose use is not yet final.
  std::uint64_t epoch = 0;  ///< If it is not the chain's, we may have forgotten a signature.

  bool is_open = false;
  bool is_exiting = false;
  bool has_exited = false;
  bool is_tampered = false;
  bool is_blacklisted = false;
  std::uint16_t unfinal_exits = 0;  ///< This and the next count logs that would set those.
  std::uint16_t unfinal_alarms = 0;

  /// For escrow, the first source at its address if that is another. It keeps the strays of all.
  SourceId eldest;
  // Moved by strays, and not yet met by a posting.
  std::int64_t stray_collected = 0;
  std::int64_t stray_refunded = 0;

  [[nodiscard]] SourceId keeper_of_strays() const { return eldest ? eldest : id; }
  [[nodiscard]] SourceStatus status(const Chain& its_chain) const;
  /// With confirmed deposits, and less all that has been seen to leave.
  [[nodiscard]] std::int64_t known_balance() const;
  /// What is promised to nobody. It is negative only if money has left behind our back.
  [[nodiscard]] std::int64_t unpromised() const;
  /// What of that its holder may take out. A deposit that is not final could be undone after it had
  /// been paid out, at the cost of money that a purchase needs.
  [[nodiscard]] std::int64_t withdrawable() const;
  /// What the module would still let us collect, beyond what is promised.
  [[nodiscard]] std::int64_t room_under_cap(base::Instant now) const;

  static auto fields(auto& self) {
    return std::tie(self.chain, self.wallet, self.strategy, self.is_open, self.reserved,
                    self.balance, self.cap, self.epoch, self.outgoing, self.cosigned,
                    self.unfinal_in, self.unfinal_out, self.reported, self.cap_period,
                    self.cap_used, self.nonce, self.is_exiting, self.has_exited, self.is_tampered,
                    self.is_blacklisted, self.unfinal_exits, self.unfinal_alarms, self.eldest,
                    self.stray_collected, self.stray_refunded);
  }
};

[[nodiscard]] constexpr std::uint32_t cap_period_of(base::Instant time) {
  return static_cast<std::uint32_t>(time.time_since_epoch() / std::chrono::days(30));
}

struct SessionKey {
  hsm::Sealed sealed;
  Address address{};

  static auto fields(auto& self) { return std::tie(self.sealed, self.address); }
};

/// The rest of a source.
struct SourceProfile {
  static constexpr tables::Spec spec{226, "funding_profiles", tables::Residency::cached};

  struct Cosigned {
    std::uint64_t nonce = 0;
    std::int64_t amount = 0;  ///< The largest of all that were signed for it.

    static auto fields(auto& self) { return std::tie(self.nonce, self.amount); }
  };

  About<SourceId> id;
  base::TenantId tenant;
  issuing::CardId card;
  Address holder{};   ///< The one that was proved.
  Address address{};  ///< For escrow the same. Otherwise it is known once it is open.
  Address cosigner{};
  std::string maker;
  SessionKey session_key;
  SessionKey next_session_key;  ///< Made, and not yet set in the module.
  std::vector<Cosigned> cosigned;
  std::uint64_t final_nonce = 0;
  /// After a restore: once this nonce is used, no forgotten signature is left.
  std::optional<std::uint64_t> cleansing_nonce;
  base::Instant created;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.card, self.holder, self.address, self.cosigner, self.maker,
                    self.session_key, self.next_session_key, self.cosigned, self.final_nonce,
                    self.cleansing_nonce, self.created);
  }
};

/// Several cards may draw on one address by escrow. Any other address has one source.
struct SourcesAt {
  static constexpr tables::Spec spec{227, "funding_addresses"};
  static constexpr std::size_t max_sources = 100;

  struct Key {
    ChainId chain;
    Address address{};

    static auto fields(auto& self) { return std::tie(self.chain, self.address); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::vector<SourceId> sources;

  static auto fields(auto& self) { return std::tie(self.sources); }
};

/// A mirror wallet's dealings with its sources, in the wallet's currency.
struct Purse {
  static constexpr tables::Spec spec{228, "purses"};
  static constexpr std::size_t max_sources = 20;
  static constexpr std::size_t max_returns = 16;

  /// A purchase that was collected and then reversed goes back as it came.
  struct Return {
    issuing::TransactionId transaction;
    std::int64_t fiat = 0;
    std::int64_t tokens = 0;

    static auto fields(auto& self) { return std::tie(self.transaction, self.fiat, self.tokens); }
  };

  About<ledger::AccountId> id;
  SourceId source;                ///< For new transactions. None until the first is open.
  std::vector<SourceId> sources;  ///< Oldest first.
  std::int64_t collecting = 0;    ///< In open orders, as is the next.
  std::int64_t refunding = 0;
  std::int64_t uncleared_credit = 0;  ///< Credited by a message or a dispute, and not for good.
  std::int64_t unpaid = 0;            ///< Posted, and there was nothing to collect it from.
  std::int64_t overdue = 0;           ///< The part of `collecting` that has been refused before.
  std::vector<Return> returns;

  [[nodiscard]] std::int64_t debt() const { return unpaid + overdue; }

  static auto fields(auto& self) {
    return std::tie(self.source, self.sources, self.collecting, self.refunding,
                    self.uncleared_credit, self.unpaid, self.overdue, self.returns);
  }
};

/// A card transaction's source and rate, which never change, and what is set aside for it.
struct Claim {
  static constexpr tables::Spec spec{229, "funding_claims", tables::Residency::cached};
  static constexpr std::size_t max_holds = 100;

  About<issuing::TransactionId> id;
  SourceId source;
  Rate rate;
  std::uint16_t padding_bps = 0;
  base::Date opened;
  std::int64_t reserved = 0;   ///< On a guarded source.
  std::vector<OrderId> holds;  ///< On any other: those with something left.
  std::int64_t taken = 0;      ///< The fiat that has been ordered collected at this rate.
  OrderId last_collection;
  std::uint64_t approved_in = 0;  ///< The chain's epoch, if it began with a request.

  /// For so much more than it has taken. By the total, so that its parts cost what the whole does.
  [[nodiscard]] std::int64_t tokens_to_cover(std::int64_t fiat) const {
    return rate.tokens_for(taken + fiat) - rate.tokens_for(taken);
  }

  static auto fields(auto& self) {
    return std::tie(self.source, self.rate, self.opened, self.reserved, self.padding_bps,
                    self.holds, self.taken, self.last_collection, self.approved_in);
  }
};

/// The text that proves an address for a card. It works once.
struct Challenge {
  static constexpr tables::Spec spec{230, "funding_challenges", tables::Residency::cached};
  About<issuing::CardId> id;
  ChainId chain;
  Address address{};
  std::string message;
  base::Instant expires;

  static auto fields(auto& self) {
    return std::tie(self.chain, self.address, self.message, self.expires);
  }
};

enum class NoticeType : std::uint8_t {
  none = 0,
  shortfall = 1,
  deposit = 2,
  debt = 3,
  debt_paid = 4,
  opened = 5,
  exit_started = 6,
  frozen = 7,
  refunded = 8,
  withdrawn = 9,
};
[[nodiscard]] std::string_view name_of(NoticeType type);

struct NoticeTag;

/// What the holder's wallet should hear of.
struct Notice {
  static constexpr tables::Spec spec{231, "funding_notices", tables::Residency::log};
  base::Id<NoticeTag> id;
  base::Instant at;
  base::TenantId tenant;
  SourceId source;
  NoticeType type{};
  std::int64_t tokens = 0;
  std::int64_t fiat = 0;  ///< Of a debt or a refund.
  issuing::TransactionId transaction;

  static auto fields(auto& self) {
    return std::tie(self.at, self.tenant, self.source, self.type, self.tokens, self.fiat,
                    self.transaction);
  }
};

}  // namespace chain
