#include "base/names.hpp"

#include "onboarding/tables.hpp"

namespace onboarding {

std::string_view name_of(AccountKind kind) {
  return base::name_among({"none", "business", "vendor", "customer"}, kind);
}

std::string_view name_of(AccountStatus status) {
  return base::name_among(
      {"pending", "pending_review", "active", "rejected", "suspended", "erased"}, status);
}

std::string_view name_of(Review review) {
  return base::name_among(
      {"not_started", "draft", "in_review", "changes_requested", "rejected", "approved"}, review);
}

std::string_view name_of(Verdict verdict) {
  return base::name_among({"not_run", "pass", "fail", "review"}, verdict);
}

std::string_view name_of(CollectionType type) {
  return base::name_among({"none", "erv", "interbank"}, type);
}

std::string_view name_of(FileKind kind) {
  return base::name_among(
      {"none", "alvara", "business_registration", "tax_certificate", "bank_statement", "selfie",
       "vat_registration", "power_of_attorney", "bi", "voter_card", "bank_proof"},
      kind);
}

std::string_view name_of(Verifier verifier) {
  return base::name_among({"none", "checks", "reviewer", "agent", "tenant"}, verifier);
}

std::string_view name_of(EventType type) {
  return base::name_among(
      {"none", "onboarding.submitted", "onboarding.flagged", "onboarding.approved",
       "onboarding.rejected", "onboarding.changes_requested", "onboarding.suspended",
       "onboarding.reinstated", "onboarding.agent_verification_requested",
       "onboarding.agent_verified", "onboarding.erased", "payment_methods.in_review",
       "payment_methods.review_overdue", "payment_methods.activated", "payment_methods.deactivated",
       "payment_methods.rejected", "payment_methods.payment_completed",
       "payment_methods.payment_failed", "payment_methods.payment_overdue"},
      type);
}

std::string_view name_of(Purpose purpose) {
  return base::name_among({"none", "identity", "verification", "payment"}, purpose);
}

std::string_view name_of(ChallengeStatus status) {
  return base::name_among({"open", "answered", "passed", "used", "expired"}, status);
}

std::string_view name_of(MethodType type) {
  return base::name_among({"none", "debit_card", "bank_account", "mobile_wallet"}, type);
}

std::string_view name_of(Stage stage) {
  return base::name_among(
      {"none", "checking_owner", "sending_otp", "needs_cvv", "awaiting_otp", "checking_card",
       "in_review", "active", "inactive", "rejected", "closed"},
      stage);
}

std::string_view name_of(Direction direction) {
  return base::name_among({"none", "top_up", "payout"}, direction);
}

std::string_view name_of(Sending sending) {
  return base::name_among({"unsent", "sent", "stopping", "stopped"}, sending);
}

}  // namespace onboarding
