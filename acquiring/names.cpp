#include "base/names.hpp"

#include "acquiring/tables.hpp"

namespace acquiring {

std::string_view name_of(Kind kind) {
  return base::name_among({"unknown", "sale", "preauthorization", "completion", "refund"}, kind);
}

std::string_view name_of(Means means) {
  return base::name_among(
      {"unknown", "own_card", "other_card", "wallet", "institution", "bank_transfer"}, means);
}

std::string_view name_of(Status status) {
  return base::name_among(
      {"unknown", "pending", "declined", "authorized", "completed", "paid", "voided", "reversed"},
      status);
}

std::string_view name_of(Fit fit) {
  return base::name_among(
      {"unknown", "full", "partial", "excess", "repeated", "cancelled", "unknown_reference"}, fit);
}

std::string_view name_of(Frequency frequency) {
  return base::name_among({"daily", "weekly", "monthly", "manual"}, frequency);
}

std::string_view name_of(EventType type) {
  return base::name_among(
      {"unknown", "merchant_payments.received", "merchant_payments.adjusted",
       "merchant_payments.voided", "merchant_payments.reversed", "merchant_payments.refunded",
       "takings.drawn", "merchant_payouts.paid", "merchant_payouts.failed"},
      type);
}

std::string_view name_of(Keying keying) {
  return base::name_among({"session_keys", "dukpt"}, keying);
}

std::string_view name_of(BatchStatus status) {
  return base::name_among({"open", "balanced", "out_of_balance"}, status);
}

std::string_view name_of(Agreement agreement) {
  return base::name_among({"not_compared", "agreed", "differs"}, agreement);
}

std::string_view name_of(Topic topic) {
  return base::name_among({"reversal", "completion", "cutover", "totals"}, topic);
}

std::string_view name_of(BillStatus status) {
  return base::name_among({"open", "partly_paid", "paid", "overdue", "expired", "cancelled"},
                          status);
}

base::InlineString<12> reference_of(PaymentId id) {
  std::array<char, 12> digits{};
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, id.number /= 10) {
    *digit = static_cast<char>('0' + id.number % 10);
  }
  return std::string_view(digits.data(), digits.size());
}

std::string Acceptor::name_and_place() const {
  std::string text(name.view());
  text.resize(decltype(name)::capacity, ' ');
  text += city.view();
  text.resize(decltype(name)::capacity + decltype(city)::capacity, ' ');
  return text += "MZ";
}

}  // namespace acquiring
