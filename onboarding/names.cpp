#include "onboarding/tables.hpp"

namespace onboarding {
namespace {

template <class Enum>
std::string_view nth_name(Enum value, std::initializer_list<std::string_view> names) {
  const auto number = static_cast<std::size_t>(value);
  return number < names.size() ? names.begin()[number] : "unknown";
}

}  // namespace

std::string_view name_of(AccountKind kind) {
  return nth_name(kind, {"none", "business", "vendor", "customer"});
}

std::string_view name_of(AccountStatus status) {
  return nth_name(status,
                  {"pending", "pending_review", "active", "rejected", "suspended", "erased"});
}

std::string_view name_of(Review review) {
  return nth_name(
      review, {"not_started", "draft", "in_review", "changes_requested", "rejected", "approved"});
}

std::string_view name_of(Verdict verdict) {
  return nth_name(verdict, {"not_run", "pass", "fail", "review"});
}

std::string_view name_of(CollectionType type) {
  return nth_name(type, {"none", "erv", "interbank"});
}

std::string_view name_of(FileKind kind) {
  return nth_name(
      kind, {"none", "alvara", "business_registration", "tax_certificate", "bank_statement",
             "selfie", "vat_registration", "power_of_attorney", "bi", "voter_card", "bank_proof"});
}

std::string_view name_of(Verifier verifier) {
  return nth_name(verifier, {"none", "checks", "reviewer", "agent", "tenant"});
}

std::string_view name_of(EventType type) {
  return nth_name(
      type,
      {"none", "onboarding.submitted", "onboarding.flagged", "onboarding.approved",
       "onboarding.rejected", "onboarding.changes_requested", "onboarding.suspended",
       "onboarding.reinstated", "onboarding.agent_verification_requested",
       "onboarding.agent_verified", "onboarding.erased", "payment_methods.in_review",
       "payment_methods.review_overdue", "payment_methods.activated", "payment_methods.deactivated",
       "payment_methods.rejected", "payment_methods.payment_completed",
       "payment_methods.payment_failed", "payment_methods.payment_overdue"});
}

std::string_view name_of(Purpose purpose) {
  return nth_name(purpose, {"none", "identity", "verification", "payment"});
}

std::string_view name_of(ChallengeStatus status) {
  return nth_name(status, {"open", "answered", "passed", "used", "expired"});
}

std::string_view name_of(MethodType type) {
  return nth_name(type, {"none", "debit_card", "bank_account", "mobile_wallet"});
}

std::string_view name_of(Stage stage) {
  return nth_name(
      stage, {"none", "checking_owner", "sending_otp", "needs_cvv", "awaiting_otp", "checking_card",
              "in_review", "active", "inactive", "rejected", "closed"});
}

std::string_view name_of(Direction direction) {
  return nth_name(direction, {"none", "top_up", "payout"});
}

std::string_view name_of(Sending sending) {
  return nth_name(sending, {"unsent", "sent", "stopping", "stopped"});
}

}  // namespace onboarding
