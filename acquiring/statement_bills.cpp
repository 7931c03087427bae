// Lets a bank statement's credit pay an invoice.
#include "acquiring/bills.hpp"
#include "acquiring/remote.hpp"

namespace acquiring {
namespace {

class StatementBills final : public treasury::Bills {
 public:
  explicit StatementBills(Tables& tables) : tables_(tables) {}

  void load(std::span<const std::uint64_t> tokens, tables::Step& step) override {
    std::vector<BillName::Key> names;
    for (const std::uint64_t token : tokens) names.push_back({{}, token});
    load_bills(tables_, names, step);
  }

  BillId find(std::uint64_t token, tables::Step& step) override {
    const BillName* name = step.find(tables_.bill_names, {{}, token});
    return name != nullptr && payee(name->bill, step) ? name->bill : BillId{};
  }

  ledger::AccountId payee(BillId id, tables::Step& step) override {
    const Bill* bill = step.find(tables_.bills, id);
    if (bill == nullptr || bill->kind != BillKind::invoice ||
        is_erased(tables_, bill->customer, step))
      return {};
    return tables_.merchants.at({bill->customer}).takings;
  }

  void note_paid(BillId id, std::int64_t amount, wallets::TransferId transfer,
                 tables::Step& step) override {
    const Bill bill = step.at(tables_.bills, id);
    const Payment payment{.means = Means::bank_transfer,
                          .amount = {amount, bill.amount.currency},
                          .transfer = transfer};
    const auto booked =
        receive(tables_, {tables_.merchants.at({bill.customer}), bill}, payment, step);
    base::invariant(booked.has_value(),
                    "no bank has paid a merchant a quarter of the ledger's limit");
  }

 private:
  Tables& tables_;
};

}  // namespace

std::unique_ptr<treasury::Bills> bills_for_statements(Tables& tables) {
  return std::make_unique<StatementBills>(tables);
}

}  // namespace acquiring
