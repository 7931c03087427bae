#pragma once

#include "acquiring/bill.hpp"
#include "acquiring/counterparty.hpp"
#include "acquiring/merchant.hpp"
#include "acquiring/schema.hpp"
#include "tables/table.hpp"

namespace acquiring {

struct Tables {
  Tables(tables::Catalog& catalog, issuing::Tables& cards, onboarding::Tables& accounts);
  ~Tables();

  issuing::Tables& issuing;
  onboarding::Tables& onboarding;
  treasury::PaymentTables& bank;
  wallets::Tables& wallets;
  ledger::Tables& ledger;

  tables::Table<Merchant> merchants;
  tables::Table<Entity> entities;
  tables::Table<DuePayout> due_payouts;
  tables::Table<Payout> payouts;
  tables::Table<Event> events;
  tables::Table<Listed> lists;
  tables::Table<Payment> payments;
  tables::Table<Pending> pending;
  tables::Table<ReferenceEras> eras;
  tables::Table<Heard> heard;
  tables::Table<Terminal> terminals;
  tables::Table<TerminalName> terminal_names;
  tables::Table<TerminalActivity> activity;
  tables::Table<Seen> seen;
  tables::Table<Batch> batches;
  tables::Table<Counterparty> counterparties;
  tables::Table<Day> days;
  tables::Table<Advice> advices;
  tables::Table<Bill> bills;
  tables::Table<BillName> bill_names;

 private:
  std::unique_ptr<treasury::Bills> for_statements_;
};

}  // namespace acquiring
