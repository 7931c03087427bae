#pragma once

#include <vector>

#include "issuing/funding.hpp"
#include "issuing/request.hpp"
#include "ledger/verify.hpp"

// A program may have the last word on what we would approve, and a mirror's funds may need another
// party's pledge. While either is asked, the request is a
// referral: its funds are reserved and its repeats wait, but it has no event yet. It is then
// decided afresh with the ruling, so whatever came meanwhile, such as its reversal, counts as
// having come first.
namespace issuing {

struct Tables;

/// Where a program is asked.
struct DecisionWebhook {
  static constexpr tables::Spec spec{99, "decision_webhooks"};
  static constexpr std::chrono::milliseconds max_timeout{10'000};

  struct Key {
    ProgramId program;

    static auto fields(auto& self) { return std::tie(self.program); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::string url;
  std::uint32_t timeout_ms = 0;
  bool approves_without_answer = false;
  hsm::Sealed secret;
  hsm::Sealed previous_secret;  ///< It signs too, until `previous_until`.
  base::Instant previous_until;

  /// A deleted one keeps an empty row, so that repeats still look for its open referrals.
  [[nodiscard]] bool is_set() const { return !url.empty(); }

  static auto fields(auto& self) {
    return std::tie(self.url, self.timeout_ms, self.approves_without_answer, self.secret,
                    self.previous_secret, self.previous_until);
  }
};

struct Referral {
  static constexpr tables::Spec spec{98, "referrals"};

  /// The request's repeat key.
  struct Key {
    hsm::Digest card{};
    MessageName name;
    base::InlineString<8> terminal;

    static auto fields(auto& self) { return std::tie(self.card, self.name, self.terminal); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  ReferralId number;
  base::Instant at;
  ledger::AccountId account;
  std::int64_t reserved = 0;
  // Enough of the request to record it, if nobody comes back with a ruling.
  hsm::Fingerprint card;
  hsm::Fingerprint token;
  SourceId source;
  Checks checks;
  Message message;
  PledgeId pledge;

  static auto fields(auto& self) {
    return std::tie(self.number, self.at, self.account, self.reserved, self.card, self.token,
                    self.source, self.checks, self.message, self.pledge);
  }
};

/// All that the program is told.
struct Question {
  ReferralId referral;
  DecisionWebhook webhook;
  wallets::Slug program;
  Card card;
  CardEvent event;             ///< As it would be approved. Its id means nothing.
  base::Money amount;          ///< What that would take from the wallet, or give to it.
  std::int64_t available = 0;  ///< Before it.
  /// If set, the program is not asked. Wait for this, and go back with the ruling in `event`.
  PledgeId pledge;
};

/// A referral older than this has lost whoever was waiting for its ruling.
inline constexpr std::chrono::seconds max_referral_age{30};

/// The referrals made at or before that time.
[[nodiscard]] std::vector<Referral::Key> find_referrals(const tables::Reader& stored,
                                                        base::Instant made_by);

/// Frees its funds, and records that its deadline passed. Nothing if it has been closed.
void abandon_referral(Tables& tables, const Referral::Key& key, tables::Step& step);

/// Adds the reserved funds to `holds`, for ledger::verify.
void claim_reserved_funds(const tables::Reader& stored, ledger::ClaimedHolds& holds);

}  // namespace issuing
