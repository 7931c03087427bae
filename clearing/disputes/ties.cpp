#include "clearing/disputes/ties.hpp"

namespace clearing::disputes {

Clues clues_of(const Facts& facts, const issuing::Message& sale) {
  using issuing::hash_of_arn;
  return {hash_of_arn(facts.arn.view()), hash_of_arn(sale.trace_id.view()),
          hash_of_arn(sale.reference.view()), hash_of_arn(sale.merchant_id.view()),
          hash_of_arn(sale.merchant_name.view())};
}

Tie tie_between(const Clues& purchase, const Clues& later) {
  const auto share = [&](std::uint64_t Clues::* clue) {
    return purchase.*clue != 0 && purchase.*clue == later.*clue;
  };
  if (share(&Clues::arn) || share(&Clues::trace_id)) return Tie::named;
  const bool both_have_ids = purchase.merchant_id != 0 && later.merchant_id != 0;
  if (!share(both_have_ids ? &Clues::merchant_id : &Clues::merchant_name)) return Tie::none;
  return share(&Clues::reference) ? Tie::named : Tie::merchant;
}

bool is_refund(const Facts& facts) {
  return facts.kind == Kind::presentment && facts.operation == issuing::Operation::refund &&
         !facts.is_reversal;
}

bool is_sale_reversal(const Facts& facts) {
  return facts.kind == Kind::presentment && facts.is_reversal && !is_credit(facts.operation);
}

bool is_loose_credit(const Record& record) {
  return is_refund(record.facts) ||
         (is_sale_reversal(record.facts) && record.cleared.rule == issuing::MatchRule::none);
}

bool takes_back(const Record& reversal, RecordId presentment, issuing::TransactionId transaction) {
  const issuing::Cleared& cleared = reversal.cleared;
  return cleared.reversed_record == presentment.number ||
         (cleared.rule != issuing::MatchRule::arn && cleared.transaction == transaction);
}

}  // namespace clearing::disputes
