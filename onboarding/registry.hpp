#pragma once

#include "onboarding/tables.hpp"
#include "wallets/wallets.hpp"

// What all of onboarding's rules share. In this folder, a call that fails may have changed tables,
// so its caller undoes the step; and an error names the field as the API does.
namespace onboarding {

inline constexpr std::string_view sms_party = "sms";
inline constexpr std::string_view tax_party = "tax_registry";
inline constexpr std::string_view faces_party = "faces";

/// The tables in one step.
struct Registry {
  Tables& tables;
  const hsm::PersonKeys& persons;
  tables::Step& step;

  [[nodiscard]] base::Instant now() const { return step.now(); }
  [[nodiscard]] Policy policy(base::TenantId tenant) const;
  [[nodiscard]] Dossier dossier(wallets::CustomerId customer) const;
  [[nodiscard]] bool is_merchant(wallets::CustomerId customer) const;
  /// None if nobody has it.
  [[nodiscard]] AccountId claimant(const hsm::Digest& claim) const;
  /// Whether its last holder was erased while suspended.
  [[nodiscard]] bool is_tainted(const hsm::Digest& claim) const;

  /// Both keep the review's queue in step. The second also seals the application.
  void put(Account& account) const;
  void put(Account& account, const Application& application) const;
  /// Keeps the review's queue and clock, and the partner's errand, in step with its stage.
  void put(Method& method) const;

  /// False if another account has it. The caller then puts the account.
  [[nodiscard]] bool claim(Account& account, const hsm::Digest& claim) const;

  /// Gives it a key of its own, if it has none. A `conflict` if it has been erased.
  [[nodiscard]] base::Result<wallets::Customer> keyed_customer(wallets::CustomerId id) const;
  void set_details(wallets::CustomerId id, const wallets::PersonalDetails& details) const;
  /// Gives the customer its level.
  void record(wallets::CustomerId id, Verification verification) const;

  /// Logs the event and, for news that the customer should have, orders an SMS.
  void announce(Event event) const;
  void announce(const Account& account, EventType type) const;
  void announce(const Method& method, EventType type) const;

  /// For a list that is nobody's.
  void set_queued(List list, std::uint64_t member, bool is_queued) const;
  /// Erases it if it is there.
  void end_errand(Errand::Key key) const;
};

[[nodiscard]] Application application_of(const hsm::PersonKeys& persons, const Account& account);
[[nodiscard]] Instrument instrument_of(const hsm::PersonKeys& persons, const Method& method);
[[nodiscard]] hsm::Sealed seal(const hsm::PersonKeys& persons, const Method& method,
                               const Instrument& instrument);

/// Of a login, an ID or the like. No part but the last may hold a newline.
[[nodiscard]] hsm::Digest claim_of(const hsm::Keyring& keys,
                                   std::initializer_list<std::string_view> parts);

/// The SMS for such an event, in Portuguese and in ASCII. Empty if none is sent.
[[nodiscard]] std::string_view message_for(EventType type);

/// "the account is suspended", as a `conflict`.
[[nodiscard]] tl::unexpected<base::Error> wrong_status(const Account& account);

}  // namespace onboarding
