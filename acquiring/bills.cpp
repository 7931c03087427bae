#include "acquiring/bills.hpp"

#include "issuing/bin_range.hpp"

namespace acquiring {
namespace {

std::string drawn_reference(const Merchant& merchant, const NewBill& asked, std::uint64_t attempt) {
  // No zero leads, since a spreadsheet would drop it.
  constexpr std::uint64_t least = 100'000'000;
  const auto chosen =
      static_cast<std::uint32_t>(least + tables::mix(asked.seed, attempt) % (9 * least));
  return erv::reference(merchant.entity, chosen, merchant.form, asked.bill.amount.minor_units);
}

}  // namespace

BillStatus Bill::status_at(base::Instant now) const {
  if (cancelled != base::Instant{}) return BillStatus::cancelled;
  if (owed() == 0) return BillStatus::paid;
  if (now >= expires) return allows_late ? BillStatus::overdue : BillStatus::expired;
  return paid > 0 ? BillStatus::partly_paid : BillStatus::open;
}

std::uint64_t draw_seed() { return issuing::draw_below(std::uint64_t{1} << 62U); }

bool contradicts(const Bill& known, const Bill& asked) {
  const auto terms = [](const Bill& of) {
    return std::tie(of.amount.minor_units, of.description, of.due, of.allows_partial,
                    of.allows_late);
  };
  return terms(known) != terms(asked);
}

BillName::Key reference_key(const hsm::Keyring& keys, std::string_view reference) {
  return {{}, treasury::bill_token(keys, reference)};
}

BillName::Key number_key(const hsm::Keyring& keys, wallets::CustomerId merchant,
                         std::string_view number) {
  return {merchant, treasury::bill_token(keys, number)};
}

void load_bills(Tables& tables, std::span<const BillName::Key> names, tables::Step& step) {
  step.load(tables.bill_names, names);
  std::vector<BillId> known;
  for (const BillName::Key& key : names) {
    if (const BillName* name = step.find(tables.bill_names, key)) known.push_back(name->bill);
  }
  step.load(tables.bills, std::span<const BillId>(known));
}

void load_for(Tables& tables, const hsm::Keyring& keys, const Merchant& merchant,
              std::span<const NewBill> bills, tables::Step& step) {
  std::vector<BillName::Key> names;
  for (const NewBill& asked : bills) {
    names.push_back(reference_key(keys, drawn_reference(merchant, asked, 0)));
    names.push_back(number_key(keys, merchant.customer(), asked.bill.number));
  }
  load_bills(tables, names, step);
}

base::Result<Issued> issue_bill(Tables& tables, const hsm::Keyring& keys, const Merchant& merchant,
                                const NewBill& asked, tables::Step& step) {
  Bill bill = asked.bill;
  bill.id = step.next_id(tables.bills);
  if (!bill.number.empty()) {
    const BillName::Key key = number_key(keys, merchant.customer(), bill.number);
    if (const BillName* name = step.find(tables.bill_names, key)) {
      const Bill& known = step.at(tables.bills, name->bill);
      if (!contradicts(known, bill)) return Issued{known};
      return base::fail(base::ErrorCode::conflict, "number", "another invoice has it");
    }
    step.put(tables.bill_names, BillName{key, bill.id});
  }
  bill.tenant = merchant.tenant;
  bill.customer = merchant.customer();
  bill.amount.currency = merchant.currency;
  bill.entity = merchant.entity;
  bill.created = step.now();
  bill.expires = bill.kind == BillKind::code
                     ? step.now() + asked.life
                     : start_of(tables, bill.tenant, bill.due + std::chrono::days(1));
  for (std::uint64_t attempt = 0; bill.reference.empty(); ++attempt) {
    const std::string reference = drawn_reference(merchant, asked, attempt);
    const BillName name{reference_key(keys, reference), bill.id};
    if (step.find(tables.bill_names, name.id) != nullptr) continue;
    step.put(tables.bill_names, name);
    bill.reference = std::string_view(reference);
  }
  step.put(tables.bills, bill);
  if (bill.kind == BillKind::invoice)
    step.put(tables.lists, listed(List::invoices, bill.customer, bill.id));
  return Issued{bill, true};
}

base::Result<Bill> cancel_bill(Tables& tables, Bill bill, tables::Step& step) {
  const BillStatus status = bill.status_at(step.now());
  if (status == BillStatus::paid)
    return base::fail(base::ErrorCode::conflict, "status", "it has been paid");
  if (status == BillStatus::cancelled) return bill;
  bill.cancelled = step.now();
  step.put(tables.bills, bill);
  return bill;
}

onboarding::Sticker code_of(const Bill& bill, onboarding::Sticker sticker) {
  sticker.reference = bill.reference.view();
  sticker.amount = bill.allows_partial ? 0 : bill.amount.minor_units;
  return sticker;
}

}  // namespace acquiring
