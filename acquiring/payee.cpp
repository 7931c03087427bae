#include "acquiring/payee.hpp"

#include "acquiring/bills.hpp"
#include "base/amount.hpp"
#include "base/text.hpp"
#include "onboarding/emv_qr.hpp"
#include "wallets/iban.hpp"

namespace acquiring {
namespace {

namespace emv_qr = onboarding::emv_qr;

constexpr int first_account_tag = 26;
constexpr int last_account_tag = 51;

tl::unexpected<base::Error> bad_code(std::string why) {
  return base::fail(base::ErrorCode::invalid_format, "payload", std::move(why));
}

std::optional<Merchant> merchant_at(Tables& tables, const hsm::Keyring& keys,
                                    const Address& address, tables::Step& step) {
  for (const auto& [scheme, code] : address.accounts) {
    const auto merchant = find_merchant(tables, keys, code, step);
    if (!merchant) continue;
    const onboarding::Policy* policy = tables.onboarding.policies.find({merchant->tenant});
    if (scheme.empty() || scheme == (policy != nullptr ? *policy : onboarding::Policy{}).qr_scheme)
      return merchant;
  }
  return std::nullopt;
}

}  // namespace

base::Result<Address> read_code(std::string_view payload) {
  auto decoded = emv_qr::decode(base::trim(payload));
  if (!decoded) return bad_code(decoded.error().text());
  emv_qr::Fields& fields = *decoded;
  Address address{.currency = base::parse_currency(fields[53])};
  for (int tag = first_account_tag; tag <= last_account_tag; ++tag) {
    auto account = emv_qr::split(fields[tag]).value_or(emv_qr::Fields{});
    if (!account[0].empty()) address.accounts.push_back({account[0], account[1]});
  }
  if (!address.currency) return bad_code("tag 53: it must name a currency");
  if (!fields[62].empty()) {
    auto more = emv_qr::split(fields[62]);
    if (!more) return bad_code("tag 62: " + more.error().text());
    address.reference = (*more)[5];
  }
  if (!fields[54].empty()) {
    const auto amount =
        base::AmountReader(base::DecimalMark::point).read(fields[54], *address.currency);
    if (!amount || *amount <= 0) return bad_code("tag 54: it must be an amount above zero");
    address.amount = *amount;
  }
  if (fields[1] == "12" && address.reference.empty())
    return bad_code("tag 62: a dynamic code must have its reference");
  return address;
}

Address typed_address(std::string_view code, std::string_view reference) {
  return {{{"", wallets::compact_account(code)}}, wallets::compact_account(reference)};
}

base::Result<Payee, Reason> find_payee(Tables& tables, const hsm::Keyring& keys,
                                       const Address& address, tables::Step& step) {
  const auto merchant = merchant_at(tables, keys, address, step);
  if (!merchant) return tl::unexpected(Reason::invalid_merchant);
  if (address.currency && address.currency != merchant->currency)
    return tl::unexpected(Reason::currency_mismatch);
  Payee payee{.merchant = *merchant, .amount = address.amount};
  if (address.reference.empty()) {
    // An entity is only for invoices.
    payee.has_unknown_reference =
        base::parse_digits(address.accounts.front().code) <= erv::last_entity &&
        address.accounts.front().scheme.empty();
    return payee;
  }

  const BillName* name = step.find(tables.bill_names, reference_key(keys, address.reference));
  const Bill* bill = name != nullptr ? &step.at(tables.bills, name->bill) : nullptr;
  payee.has_unknown_reference = bill == nullptr || bill->customer != merchant->customer();
  if (payee.has_unknown_reference) return payee;
  if (address.amount != 0 && address.amount != bill->amount.minor_units)
    return tl::unexpected(Reason::invalid_amount);
  payee.bill = *bill;
  payee.amount = bill->owed();
  return payee;
}

Reason check_payee(const Tables& tables, const Payee& payee, base::Instant now) {
  if (!is_trading(tables, payee.merchant.customer())) return Reason::invalid_merchant;
  if (payee.has_unknown_reference) return Reason::unknown_bill;
  switch (payee.bill ? payee.bill->status_at(now) : BillStatus::open) {
    case BillStatus::cancelled: return Reason::bill_cancelled;
    case BillStatus::paid: return Reason::bill_paid;
    case BillStatus::expired: return Reason::bill_expired;
    default: return Reason::none;
  }
}

Reason check_payee(const Tables& tables, const Payee& payee, base::Money amount,
                   base::Instant now) {
  if (const Reason refusal = check_payee(tables, payee, now); refusal != Reason::none)
    return refusal;
  if (amount.currency != payee.merchant.currency) return Reason::currency_mismatch;
  const bool may_be_less = payee.bill && payee.bill->allows_partial;
  const bool fits = payee.amount == 0 || amount.minor_units == payee.amount ||
                    (may_be_less && amount.minor_units < payee.amount);
  return fits && amount.minor_units > 0 ? Reason::none : Reason::invalid_amount;
}

Fit fit_of(const Payee& payee, std::int64_t amount) {
  if (!payee.bill) return payee.has_unknown_reference ? Fit::unknown_reference : Fit::none;
  const std::int64_t owed = payee.bill->owed();
  if (payee.bill->cancelled != base::Instant{}) return Fit::cancelled;
  if (owed == 0) return Fit::repeated;
  return amount == owed ? Fit::full : amount < owed ? Fit::partial : Fit::excess;
}

}  // namespace acquiring
