#pragma once

#include "onboarding/details.hpp"
#include "onboarding/ids.hpp"
#include "onboarding/media/id_reader.hpp"
#include "wallets/rows.hpp"

// Someone who signs in for themselves, and what they have applied with. The numbers are stored.
namespace onboarding {

enum class AccountKind : std::uint8_t { none = 0, business = 1, vendor = 2, customer = 3 };
[[nodiscard]] std::string_view name_of(AccountKind kind);

enum class AccountStatus : std::uint8_t {
  pending = 0,
  pending_review = 1,
  active = 2,
  rejected = 3,
  suspended = 4,
  erased = 5,
};
[[nodiscard]] std::string_view name_of(AccountStatus status);

/// Where the latest application stands. A merchant stays active while a change is reviewed.
enum class Review : std::uint8_t {
  not_started = 0,
  draft = 1,
  in_review = 2,
  changes_requested = 3,
  rejected = 4,
  approved = 5,
};
[[nodiscard]] std::string_view name_of(Review review);

enum class Verdict : std::uint8_t { not_run = 0, pass = 1, fail = 2, review = 3 };
[[nodiscard]] std::string_view name_of(Verdict verdict);

struct Check {
  std::string name;
  Verdict verdict{};
  std::string comment;

  static auto fields(auto& self) { return std::tie(self.name, self.verdict, self.comment); }
};

struct Note {
  std::string field;
  std::string message;

  static auto fields(auto& self) { return std::tie(self.field, self.message); }
};

/// What a vendor or a customer has confirmed.
struct Identity {
  IdKind document{};
  IdFacts facts;
  std::string trade_name;  ///< This and the next two are a vendor's, for its sticker.
  std::string city;
  std::string mcc;

  static auto fields(auto& self) {
    return std::tie(self.document, self.facts.name, self.facts.birth_date, self.facts.number,
                    self.trade_name, self.city, self.mcc);
  }
};

/// Stored only sealed.
struct Application {
  Details draft;
  Details approved;
  Identity identity;
  std::vector<Check> checks;   ///< Of the last submission.
  std::vector<Note> disputes;  ///< The tax registry's.
  std::vector<Note> notes;     ///< A reviewer's.
  std::string reason;          ///< Of a rejection or a request for changes.
  std::string suspension_reason;
  FileId live_selfie;  ///< The one that `liveness` is about.
  Check liveness;
  FileId enrolled_selfie;         ///< As approved. A payment's approval must show this face.
  std::string enrolled_template;  ///< The readers' name for the finger or face that an agent took.
  std::uint64_t approved_files = 0;  ///< How many of the dossier's there were at the last approval.

  void set_check(Check check);

  static auto fields(auto& self) {
    return std::tie(self.draft, self.approved, self.identity, self.checks, self.disputes,
                    self.notes, self.reason, self.suspension_reason, self.live_selfie,
                    self.liveness, self.enrolled_selfie, self.enrolled_template,
                    self.approved_files);
  }
};

struct AccessPin {
  std::string hash;  ///< Argon2id. Empty until one is set.
  std::uint8_t wrong_tries = 0;
  base::Instant locked_until;

  static auto fields(auto& self) {
    return std::tie(self.hash, self.wrong_tries, self.locked_until);
  }
};

struct Account {
  static constexpr tables::Spec spec{110, "onboarding_accounts", tables::Residency::cached};
  AccountId id;
  base::TenantId tenant;
  AccountKind kind{};
  wallets::CustomerId customer;
  hsm::PersonKey person;  ///< The customer's.
  AccountStatus status{};
  Review review{};
  hsm::Sealed application;
  std::uint32_t submission = 0;  ///< Counts them.
  base::Instant submitted;
  std::uint64_t first_approver = 0;  ///< Of this submission, where two must approve.
  bool was_rejected = false;         ///< Then no check activates it without a reviewer.
  wallets::WalletId wallet;
  std::uint64_t biller_code = 0;
  MethodId payout_method;
  base::Instant agent_asked;
  base::Instant agent_verified;
  AccessPin pin;
  std::uint32_t sessions = 0;       ///< Raising it ends every session.
  std::vector<hsm::Digest> claims;  ///< Its login comes first.
  base::Instant created;
  base::Instant updated;
  ledger::AccountId takings;  ///< None until a merchant first needs it.

  [[nodiscard]] bool is_merchant() const { return kind != AccountKind::customer; }
  [[nodiscard]] bool was_approved() const { return static_cast<bool>(wallet); }

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.kind, self.customer, self.person, self.status, self.review,
                    self.application, self.submission, self.submitted, self.first_approver,
                    self.was_rejected, self.wallet, self.biller_code, self.payout_method,
                    self.agent_asked, self.agent_verified, self.pin, self.sessions, self.claims,
                    self.created, self.updated, self.takings);
  }
};

/// Something that only one account may have, such as a login or an ID, by its keyed hash.
struct Claim {
  static constexpr tables::Spec spec{111, "onboarding_claims", tables::Residency::cached};
  hsm::Digest id{};
  AccountId account;  ///< None if it was erased while suspended: the thing is free, but suspect.

  static auto fields(auto& self) { return std::tie(self.account); }
};

/// The verification levels that onboarding gives. Their limits are the wallet type's.
inline constexpr wallets::VerificationLevel level_by_selfie = 1;
inline constexpr wallets::VerificationLevel level_by_agent = 2;
inline constexpr wallets::VerificationLevel level_of_companies = 3;

/// How a tenant onboards.
struct Policy {
  static constexpr tables::Spec spec{112, "onboarding_policies"};
  tables::About<base::TenantId> id;
  std::uint8_t reviewers = 1;
  wallets::WalletTypeId merchant_type;  ///< This and the next: none until first needed.
  wallets::WalletTypeId customer_type;
  std::string qr_scheme = "org.holdfast";
  std::uint32_t codes_per_hour = 5'000;  ///< For signing in. Each costs an SMS.

  static auto fields(auto& self) {
    return std::tie(self.reviewers, self.merchant_type, self.customer_type, self.qr_scheme,
                    self.codes_per_hour);
  }
};

enum class CollectionType : std::uint8_t { none = 0, erv = 1, interbank = 2 };
[[nodiscard]] std::string_view name_of(CollectionType type);

/// A way in which a merchant has asked to be paid its bills. It has at most one of each type.
struct CollectionMethod {
  static constexpr tables::Spec spec{113, "collection_methods", tables::Residency::cached};
  CollectionMethodId id;
  base::TenantId tenant;
  wallets::CustomerId customer;
  CollectionType type{};
  std::uint64_t biller_code = 0;
  base::Instant created;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.type, self.biller_code, self.created);
  }
};

}  // namespace onboarding
