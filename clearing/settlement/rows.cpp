#include "clearing/settlement/rows.hpp"

namespace clearing::settlement {
namespace {

Sum Sums::* heading_of(const Facts& facts) {
  if (facts.kind == Kind::chargeback) return &Sums::chargebacks;
  if (facts.kind == Kind::second_presentment) return &Sums::second_presentments;
  if (facts.kind == Kind::fee) return &Sums::fees;
  if (is_credit(facts.operation)) return &Sums::refunds;
  return facts.operation == issuing::Operation::cash ? &Sums::cash : &Sums::purchases;
}

bool add_sum(Sum& sum, const Sum& more) {
  sum.count += more.count;
  return add_to(sum.amount, more.amount);
}

}  // namespace

bool add_to(std::int64_t& sum, std::int64_t amount) {
  const auto total = base::checked_add(sum, amount);
  if (!total || *total > Sums::max_sum || *total < -Sums::max_sum) return false;
  sum = *total;
  return true;
}

bool add_to(std::vector<Exchange>& exchanges, const Exchange& more) {
  auto own = std::ranges::find(exchanges, more.currency, &Exchange::currency);
  if (own == exchanges.end()) own = exchanges.insert(own, {more.currency});
  return add_to(own->billed, more.billed) && add_to(own->settled, more.settled) &&
         add_to(own->result, more.result);
}

std::optional<std::int64_t> in_proportion(std::int64_t amount, std::int64_t numerator,
                                          std::int64_t denominator) {
  const auto size = base::scale(std::abs(amount), std::abs(numerator), std::abs(denominator),
                                base::Rounding::half_up);
  if (!size || *size > Sums::max_sum) return std::nullopt;
  const bool is_negative = ((amount < 0) != (numerator < 0)) != (denominator < 0);
  return is_negative ? -*size : *size;
}

std::int64_t Sums::net() const {
  std::int64_t net = 0;
  for (const Heading& heading : headings) net += (this->*heading.sum).amount;
  return net;
}

bool Sums::add(const Sums& more) {
  return std::ranges::all_of(headings, [&](const Heading& heading) {
    return add_sum(this->*heading.sum, more.*heading.sum);
  });
}

bool Sums::add(const Facts& facts, std::int64_t sign) {
  const std::int64_t amount = sign * facts.sign() * facts.settlement.minor_units;
  return add_sum(this->*heading_of(facts), {sign, amount}) &&
         (facts.interchange == 0 || add_sum(interchange, {sign, -sign * facts.interchange}));
}

std::optional<std::int64_t> Rate::cost_of(std::int64_t amount) const {
  return in_proportion(amount, paid, bought);
}

std::optional<Rate> Settlement::rate_for(base::Currency currency) const {
  if (currency == cycle.currency) return Rate{currency};
  const auto found = std::ranges::find(rates, currency, &Rate::currency);
  return found != rates.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace clearing::settlement
