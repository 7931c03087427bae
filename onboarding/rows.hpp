#pragma once

#include "onboarding/account.hpp"
#include "onboarding/media/file_type.hpp"
#include "onboarding/otp.hpp"
#include "tables/lists.hpp"

// What onboarding keeps beside an account. The enums' numbers are stored.
namespace onboarding {

enum class FileKind : std::uint8_t {
  none = 0,
  alvara = 1,
  business_registration = 2,
  tax_certificate = 3,
  bank_statement = 4,
  selfie = 5,
  vat_registration = 6,
  power_of_attorney = 7,
  bi = 8,
  voter_card = 9,
  bank_proof = 10,
};
[[nodiscard]] std::string_view name_of(FileKind kind);

/// Its content is in the vault.
struct File {
  static constexpr tables::Spec spec{114, "onboarding_files", tables::Residency::cached};
  static constexpr std::size_t max_bytes = std::size_t{10} << 20U;

  FileId id;
  base::TenantId tenant;
  wallets::CustomerId customer;
  hsm::PersonKey person;
  FileKind kind{};
  FileType type{};
  std::uint64_t bytes = 0;
  hsm::Digest name{};
  base::Instant created;

  static auto fields(auto& self) {
    return std::tie(self.tenant, self.customer, self.person, self.kind, self.type, self.bytes,
                    self.name, self.created);
  }
};

enum class Verifier : std::uint8_t { none = 0, checks = 1, reviewer = 2, agent = 3, tenant = 4 };
[[nodiscard]] std::string_view name_of(Verifier verifier);

struct Verification {
  Verifier by{};
  Verdict verdict{};
  wallets::VerificationLevel level = 0;  ///< The customer's, afterwards.
  std::string reference;                 ///< The tenant's own.
  base::Instant at;

  static auto fields(auto& self) {
    return std::tie(self.by, self.verdict, self.level, self.reference, self.at);
  }
};

/// What a customer has here, with or without an account. Its lists are oldest first.
struct Dossier {
  static constexpr tables::Spec spec{115, "dossiers", tables::Residency::cached};
  static constexpr std::size_t max_files = 200;
  static constexpr std::uint64_t max_file_bytes = std::uint64_t{200} << 20U;  ///< Together.
  static constexpr std::size_t max_methods = 100;
  static constexpr std::size_t verifications_kept = 100;

  struct Filed {
    FileId id;
    FileKind kind{};

    static auto fields(auto& self) { return std::tie(self.id, self.kind); }
  };

  tables::About<wallets::CustomerId> id;
  AccountId account;
  std::vector<Filed> files;
  std::uint64_t file_bytes = 0;
  std::vector<MethodId> methods;
  std::vector<CollectionMethodId> collection_methods;
  std::vector<Verification> verifications;
  Allowance examinations;  ///< Of pictures, which cost seconds or a provider's fee.
  Allowance partner_codes;
  std::vector<MethodPaymentId> recent_payments;  ///< It has all that have not arrived.

  /// The newest of these kinds, which is the one that counts. Its id is none if there is none.
  [[nodiscard]] Filed latest(std::initializer_list<FileKind> kinds) const;
  [[nodiscard]] Filed identity_card() const { return latest({FileKind::bi, FileKind::voter_card}); }

  static auto fields(auto& self) {
    return std::tie(self.account, self.files, self.file_bytes, self.methods,
                    self.collection_methods, self.verifications, self.examinations,
                    self.partner_codes, self.recent_payments);
  }
};

/// The code that a phone was sent for signing in, by the login's keyed hash. A tenant's count of
/// codes is such a row too.
struct SignInCode {
  static constexpr tables::Spec spec{116, "sign_in_codes", tables::Residency::cached};
  hsm::Digest id{};
  Otp otp;
  hsm::Digest code{};  ///< Keyed.

  static auto fields(auto& self) { return std::tie(self.otp, self.code); }
};

enum class EventType : std::uint8_t {
  none = 0,
  submitted = 1,
  flagged = 2,
  approved = 3,
  rejected = 4,
  changes_requested = 5,
  suspended = 6,
  reinstated = 7,
  agent_verification_requested = 8,
  agent_verified = 9,
  erased = 10,
  method_in_review = 11,
  method_review_overdue = 12,
  method_activated = 13,
  method_deactivated = 14,
  method_rejected = 15,
  payment_completed = 16,
  payment_failed = 17,
  payment_overdue = 18,
};
/// Such as "onboarding.approved".
[[nodiscard]] std::string_view name_of(EventType type);

struct Event {
  static constexpr tables::Spec spec{117, "onboarding_events", tables::Residency::log};
  EventId id;
  base::Instant at;
  base::TenantId tenant;
  wallets::CustomerId customer;
  EventType type{};
  AccountId account;
  MethodId method;
  MethodPaymentId payment;

  static auto fields(auto& self) {
    return std::tie(self.at, self.tenant, self.customer, self.type, self.account, self.method,
                    self.payment);
  }
};

enum class ErrandKind : std::uint8_t {
  none = 0,
  tax_check = 1,      ///< Of an account.
  validation = 2,     ///< Of a method.
  payment = 3,        ///< Through a method.
  message = 4,        ///< About an event.
  review_clock = 5,   ///< Of a method.
  erasure = 6,        ///< Of a person's key.
  payment_clock = 7,  ///< Of a payment through a method.
  receipt = 8,        ///< Of a payment to a vendor.
};

/// Work that is committed, and stays until it is done.
struct Errand {
  static constexpr tables::Spec spec{118, "onboarding_errands"};

  struct Key {
    ErrandKind kind{};
    std::uint64_t number = 0;

    static auto fields(auto& self) { return std::tie(self.kind, self.number); }
    friend bool operator==(const Key&, const Key&) = default;
  };

  Key id;
  std::string party;  ///< Empty if it needs none.
  base::Instant due;
  wallets::CustomerId customer;  ///< This and the next: of a receipt.
  std::string text;

  static auto fields(auto& self) {
    return std::tie(self.party, self.due, self.customer, self.text);
  }
};

enum class List : std::uint8_t {
  none = 0,
  accounts_in_review = 1,  ///< This and the next two are nobody's.
  methods_in_review = 2,
  pending_payments = 3,
  customer_events = 4,
  method_payments = 5,
};

struct Listed : tables::ListEntry<List> {
  static constexpr tables::Spec spec{119, "onboarding_lists", tables::Residency::cached};
};

}  // namespace onboarding
