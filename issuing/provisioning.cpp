#include "issuing/provisioning.hpp"

#include <array>

namespace issuing {
namespace {

struct ProvisioningRule {
  bool applies;
  ProvisioningReason reason;
};

std::vector<ProvisioningReason> reasons_that_apply(std::initializer_list<ProvisioningRule> rules) {
  std::vector<ProvisioningReason> reasons;
  for (const auto& [applies, reason] : rules) {
    if (applies) reasons.push_back(reason);
  }
  return reasons;
}

bool scores_below(int score, int least) { return score != 0 && score < least; }

}  // namespace

std::string_view name_of(WalletProvider provider) {
  constexpr std::array names{"none", "apple_pay", "google_pay"};
  return names.at(static_cast<std::size_t>(provider));
}

std::string_view name_of(CardEntry entry) {
  constexpr std::array names{"none", "typed", "on_file", "issuer_app"};
  return names.at(static_cast<std::size_t>(entry));
}

std::string_view name_of(ProvisioningDecision decision) {
  constexpr std::array names{"none", "approve", "otp", "decline"};
  return names.at(static_cast<std::size_t>(decision));
}

std::string_view name_of(ProvisioningReason reason) {
  constexpr std::array names{"none",
                             "unknown_card",
                             "not_enabled",
                             "too_many_attempts",
                             "too_many_wrong_details",
                             "card_not_active",
                             "card_expired",
                             "single_use_card",
                             "cvv2_missing",
                             "cvv2_not_checked",
                             "wrong_details",
                             "too_many_tokens",
                             "provider_declines",
                             "provider_asks_otp",
                             "low_device_score",
                             "low_account_score",
                             "program_asks_otp"};
  return names.at(static_cast<std::size_t>(reason));
}

ProvisioningVerdict decide_provisioning(const ProvisioningPolicy& policy,
                                        const ProvisioningFacts& facts) {
  using enum ProvisioningDecision;
  using Why = ProvisioningReason;
  const ProviderAssessment& said = facts.assessment;
  auto reasons = reasons_that_apply({
      {!policy.enabled, Why::not_enabled},
      {facts.attempts >= policy.max_attempts, Why::too_many_attempts},
      {facts.wrong_details >= policy.max_wrong_details, Why::too_many_wrong_details},
      {!facts.is_active, Why::card_not_active},
      {facts.is_expired, Why::card_expired},
      {facts.is_single_use, Why::single_use_card},
      {facts.tokens >= policy.max_tokens, Why::too_many_tokens},
      {said.recommendation == decline, Why::provider_declines},
      {scores_below(said.device_score, policy.decline_below_score), Why::low_device_score},
      {scores_below(said.account_score, policy.decline_below_score), Why::low_account_score},
  });
  if (!reasons.empty()) return {decline, reasons};

  reasons = reasons_that_apply({
      {facts.details == CardDetails::wrong, Why::wrong_details},
      {facts.details == CardDetails::cvv2_not_checked, Why::cvv2_not_checked},
      {facts.details == CardDetails::right_without_cvv2 && said.entry == CardEntry::typed,
       Why::cvv2_missing},
  });
  if (!reasons.empty()) return {decline, reasons};

  reasons = reasons_that_apply({
      {said.recommendation == otp, Why::provider_asks_otp},
      {scores_below(said.device_score, policy.otp_below_score), Why::low_device_score},
      {scores_below(said.account_score, policy.otp_below_score), Why::low_account_score},
      {policy.always_otp && said.entry != CardEntry::issuer_app, Why::program_asks_otp},
  });
  return {reasons.empty() ? approve : otp, reasons};
}

}  // namespace issuing
