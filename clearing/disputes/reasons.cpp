#include "clearing/disputes/reasons.hpp"

namespace clearing::disputes {

std::span<const Reason> all_reasons() {
  using enum Network;
  static constexpr Reason reasons[] = {
      {mastercard, "4808", 90, "Authorization not obtained, or expired"},
      {mastercard, "4831", 90, "The amount differs, or was paid by other means"},
      {mastercard, "4834", 90, "Error at the point of interaction, such as a duplicate"},
      {mastercard, "4837", 120, "The holder did not authorize it"},
      {mastercard, "4841", 120, "A recurring payment that was cancelled"},
      {mastercard, "4849", 120, "Questionable merchant activity"},
      {mastercard, "4850", 120, "Instalments billed wrongly"},
      {mastercard, "4853", 120, "The holder disputes the goods or services"},
      {mastercard, "4855", 120, "Goods or services not provided"},
      {mastercard, "4859", 120, "An addendum, a no-show or an ATM's error"},
      {mastercard, "4860", 120, "A credit was not processed"},
      {mastercard, "4870", 120, "Chip liability shift: a counterfeit card"},
      {mastercard, "4871", 120, "Chip and PIN liability shift: a lost or stolen card"},
      {visa, "10.1", 120, "Chip liability shift: a counterfeit card"},
      {visa, "10.2", 120, "Chip liability shift: other fraud"},
      {visa, "10.3", 120, "Fraud with the card present"},
      {visa, "10.4", 120, "Fraud with the card absent"},
      {visa, "10.5", 120, "Fraud monitoring program"},
      {visa, "11.1", 75, "The card was on the recovery bulletin"},
      {visa, "11.2", 75, "Authorization was declined"},
      {visa, "11.3", 75, "No authorization, or late presentment"},
      {visa, "12.2", 120, "Wrong transaction code"},
      {visa, "12.3", 120, "Wrong currency"},
      {visa, "12.4", 120, "Wrong account number"},
      {visa, "12.5", 120, "Wrong amount"},
      {visa, "12.6", 120, "A duplicate, or paid by other means"},
      {visa, "12.7", 75, "Invalid data"},
      {visa, "13.1", 120, "Goods or services not received"},
      {visa, "13.2", 120, "A recurring payment that was cancelled"},
      {visa, "13.3", 120, "Not as described, or defective"},
      {visa, "13.4", 120, "Counterfeit goods"},
      {visa, "13.5", 120, "Misrepresentation"},
      {visa, "13.6", 120, "A credit was not processed"},
      {visa, "13.7", 120, "Goods or services that were cancelled"},
      {visa, "13.8", 120, "An original credit was not accepted"},
      {visa, "13.9", 120, "Cash not received"},
  };
  return reasons;
}

const Reason* find_reason(Network network, std::string_view code) {
  for (const Reason& reason : all_reasons()) {
    if (reason.code == code && (reason.network == network || network == Network::processor)) {
      return &reason;
    }
  }
  return nullptr;
}

}  // namespace clearing::disputes
