#pragma once

#include <gtest/gtest.h>

#include "issuing/decide.hpp"
#include "issuing/transactions.hpp"
#include "risk/rulebook.hpp"
#include "tests/store/stepped_store.hpp"
#include "wallets/wallets.hpp"

namespace issuing {

inline void PrintTo(Reason reason, std::ostream* out) { *out << text_of(reason).name; }

constexpr base::Money mzn(std::int64_t centavos) { return {centavos, base::Currency::mzn}; }
constexpr base::Money usd(std::int64_t cents) { return {cents, base::Currency::usd}; }

struct IssuerTables {
  explicit IssuerTables(tables::Catalog& catalog)
      : ledger(catalog), wallets(catalog, ledger), issuing(catalog, wallets) {}
  ledger::Tables ledger;
  wallets::Tables wallets;
  Tables issuing;
};

/// The deciding code on a stepped store, with one card of MZN 1000 minor units to begin with.
template <class AllTables>
class IssuerOn : public testing::Test {
 protected:
  IssuerOn() {
    store.run([&](tables::Step& step) {
      EXPECT_TRUE(create_defaults(tables(), step));
      source = register_source(tables(), "processor", step);
    });
    card = add_test_card(1000);
  }

  void TearDown() override { EXPECT_EQ(faults(), std::vector<std::string>{}); }

  Tables& tables() { return store.tables().issuing; }

  static hsm::Fingerprint hash(int number) {
    return {{1}, {static_cast<char>(number), static_cast<char>(number >> 8), 1}};
  }

  hsm::Fingerprint add_test_card(std::int64_t balance, wallets::WalletId wallet = {}) {
    const hsm::Fingerprint made = hash(++cards_);
    store.run([&](tables::Step& step) {
      const Program& program = *find_program(tables(), "default");
      const wallets::NewWallet funds{program.tenant, base::Currency::mzn, {}, "", balance};
      const auto id = wallet ? wallet : wallets::open_wallet(tables().wallets, funds, step).value();
      EXPECT_TRUE(add_card(tables(), {{made}, program.id, id, {}, 3512}, step));
    });
    return made;
  }

  /// MMDDhhmmss.
  [[nodiscard]] std::uint64_t clock_digits() const {
    return std::stoull(base::format_stamp(store.now).substr(2));
  }

  /// A new message, with a trace number and a reference of its own.
  Request make(Kind kind, std::int64_t amount, Operation operation = Operation::purchase) {
    const std::string reference = "R" + std::to_string(++stan_);
    return {.card = card,
            .source = source,
            .message = {
                .name = {.sent = clock_digits(), .acquirer = 123456, .stan = stan_, .kind = kind},
                .amount = mzn(amount),
                .merchant_category = 5411,
                .operation = operation,
                .terminal = "TERM0001",
                .reference = std::string_view(reference)}};
  }

  Request purchase(std::int64_t amount) { return make(Kind::authorization, amount); }

  /// A message that names `original`, and keeps its reference.
  Request follow(Kind kind, const Request& original, std::int64_t amount) {
    Request next = original;
    next.message.name = make(kind, 0).message.name;
    next.message.original = original.message.name;
    next.message.amount.minor_units = amount;
    next.message.partial = {};
    return next;
  }

  Request reversal(const Request& original, std::int64_t remaining = 0) {
    Request next = follow(Kind::reversal_advice, original, original.message.amount.minor_units);
    next.message.partial.remaining = remaining;
    return next;
  }

  Decision decision_on(const Request& request) {
    Decision decision;
    EXPECT_EQ(store.run([&](tables::Step& step) { decision = decide(tables(), request, step); }),
              store::Fate::durable);
    return decision;
  }

  Reason send(const Request& request) { return decision_on(request).answer.reason; }

  /// Sends it, expects no decline, and returns it for follow-ups.
  Request sent(const Request& request) {
    const Reason reason = send(request);
    EXPECT_FALSE(is_decline(reason)) << text_of(reason).name;
    return request;
  }

  const ledger::Account& account(const hsm::Fingerprint& of) {
    return tables().ledger.accounts.at(account_of(find_card(tables(), of)->wallet));
  }

  /// "posted/held/available".
  std::string balances() {
    const ledger::Account& wallet = account(card);
    return fmt::format("{}/{}/{}", wallet.posted, wallet.held, wallet.available());
  }

  Position position(TransactionId id) {
    return find_transaction(store.stored, id).value_or(Transaction{}).last.position;
  }

  void set_status(CardStatus status) {
    store.run([&](tables::Step& step) {
      EXPECT_TRUE(set_card_status(tables(), find_card(tables(), card)->id, status, step));
    });
  }

  void set_policy(const HoldPolicy& policy) {
    store.run([&](tables::Step& step) {
      Program program = *find_program(tables(), "default");
      program.holds = policy;
      EXPECT_TRUE(update_program(tables(), program, step));
    });
  }

  /// Lets time pass, and expires what falls due.
  void wait(std::chrono::seconds time) {
    store.now += time;
    for (const DueHolds& due : find_due(store.stored, store.now)) {
      for (const EventId event : due.events) {
        store.run([&](tables::Step& step) { expire(tables(), event, step); });
      }
      store.run([&](tables::Step& step) { advance(tables(), due, step); });
    }
  }

  [[nodiscard]] std::vector<std::string> faults() const {
    tables::Findings findings;
    ledger::ClaimedHolds holds;
    risk::verify(store.stored, findings);
    wallets::verify(store.stored, findings);
    verify(store.stored, holds, findings);
    ledger::verify(store.stored, holds, findings);
    return findings.faults();
  }

  test::SteppedStore<AllTables> store;
  SourceId source;
  hsm::Fingerprint card;

 private:
  int cards_ = 0;
  std::uint32_t stan_ = 0;
};

class Issuer : public IssuerOn<IssuerTables> {};

}  // namespace issuing
