#pragma once

#include "chain/funding/chains.hpp"
#include "chain/funding/enrolment.hpp"
#include "chain/funding/requests.hpp"
#include "chain/funding/sending.hpp"
#include "chain/funding/tables.hpp"
#include "chain/schema.hpp"
#include "issuing/presentment.hpp"
#include "tests/issuing/issuer.hpp"

namespace chain {

struct FundingTables : issuing::IssuerTables {
  explicit FundingTables(tables::Catalog& catalog)
      : IssuerTables(catalog), payments(catalog, wallets), chain(catalog, issuing, payments) {}
  treasury::PaymentTables payments;
  Tables chain;
};

/// The deciding code alone: a test says what the lanes and the watcher would have reported. USDC
/// costs MZN 50.00 with no spread, so a centavo is 200 of its units.
class FundedCard : public issuing::IssuerOn<FundingTables> {
 protected:
  static constexpr Address holder{1};
  static constexpr Address token{2};
  static constexpr Address elsewhere{3};
  static constexpr Address card_module{4};
  static constexpr std::int64_t units = 200;

  FundedCard() {
    card = add_test_card(0);
    start(0);
    run([&](tables::Step& step) {
      order_deployment(own(), id, {.delay_seconds = 45 * 86'400}, step);
      note_deployed(own(), {1}, {.issuer = {9}, .module = card_module}, {}, step);
      rewind(own(), id, {0, {1}}, step);
    });
    set_rate({5'000'000'000, 0});
    mine();
  }

  void TearDown() override {
    tables::Findings findings;
    verify(store.stored, findings);
    EXPECT_EQ(findings.faults(), std::vector<std::string>{});
    IssuerOn::TearDown();
  }

  Tables& own() { return store.tables().chain; }
  void run(const store::Decide& decide) { EXPECT_EQ(store.run(decide), store::Fate::durable); }

  void start(std::uint64_t epoch) {
    run([&](tables::Step& step) {
      id = register_chain(own(), {"local", 1, token, {7}, policy, epoch}, step).value();
    });
  }

  void set_rate(Rate rate) {
    run([&](tables::Step& step) {
      step.put(own().rates,
               TokenRate{base::Currency::mzn, rate, store.now, store.now + std::chrono::days(1)});
    });
  }

  SourceId enrol_as(Strategy strategy, std::int64_t cap = base::max_amount) {
    SourceId made;
    run([&](tables::Step& step) {
      const issuing::CardId own_card = find_card(tables(), card)->id;
      const auto proof = offer_challenge(own(), own_card, "card", id, holder, "1", step).value();
      made = enrol(own(), {own_card, strategy, proof.message, holder, cap}, step).value();
    });
    settle();
    return made;
  }

  static Address address_of(SourceId of) { return {static_cast<char>(100 + of.number)}; }
  Purse purse() { return own().purses.at({account(card).id}); }
  Source current() { return own().sources.at(purse().source); }

  /// In a new block, which is not yet confirmed.
  void mine(std::vector<Log> logs = {}) {
    ++head_;
    for (std::uint32_t index = 0; index < logs.size(); ++index) logs[index].place = {head_, index};
    const Block block{head_, {1}, std::chrono::floor<std::chrono::seconds>(store.now)};
    run([&](tables::Step& step) {
      note_logs(own(), id, logs, step);
      advance(own(), id, block, false, step);
    });
  }

  std::vector<Sighting> unfinal() { return sightings_in(store.stored, id, 0, head_, 1000); }

  void confirm_all() {
    run([&, all = unfinal()](tables::Step& step) { confirm(own(), all, step); });
  }

  /// Every block since the last final one is gone.
  void reorganize() {
    run([&, all = unfinal()](tables::Step& step) { forget(own(), all, step); });
  }

  void finalize() {
    run([&, all = unfinal()](tables::Step& step) {
      book(own(), all, step);
      finish_booking(own(), id, {head_, {1}}, step);
    });
    for (const auto& [key, verdicts] : std::exchange(receipts_, {})) {
      run([&](tables::Step& step) { retire(own(), key, verdicts, 21, step); });
    }
  }

  static Log transfer(const Address& from, const Address& to, std::int64_t amount) {
    return {.kind = LogKind::transfer, .account = from, .other = to, .amount = amount};
  }

  void deposit(std::int64_t amount) {
    mine({transfer(elsewhere, address_of(purse().source), amount)});
    finalize();
  }

  /// Sends what is due in a lane, and has it all done or all refused. Returns how many that were.
  std::size_t send_lane(Lane lane, Cause cause = Cause::none, std::int64_t shortfall = 0) {
    const std::vector<Call> calls = due_calls(store.stored, {id, lane}, store.now, 50);
    if (calls.empty()) return 0;
    SentTransaction sent{{{id, lane}, {}, nonce_++}};
    std::vector<Verdict> verdicts;
    std::vector<Log> logs;
    for (const Call& call : calls) {
      sent.orders.push_back(call.order.id);
      verdicts.push_back({call.order.id, cause, shortfall});
      if (cause == Cause::none) add_logs(call, logs);
    }
    run([&](tables::Step& step) { EXPECT_TRUE(record_sent(own(), sent, step)); });
    mine(logs);
    receipts_.emplace_back(sent.id, verdicts);
    run([&](tables::Step& step) { note_receipt(own(), sent.id, verdicts, step); });
    return calls.size();
  }

  /// The last transaction is in another block now, and all in it was refused there.
  void replay_last(Cause cause) {
    auto& [key, verdicts] = receipts_.back();
    for (Verdict& verdict : verdicts) verdict.cause = cause;
    run([&](tables::Step& step) { note_receipt(own(), key, verdicts, step); });
  }

  std::vector<Call> answer_as_maker(MakerAnswer answer) {
    std::vector<Call> calls = due_calls(store.stored, {id, Lane::maker}, store.now, 50);
    for (const Call& call : calls) {
      run([&](tables::Step& step) { note_maker_answer(own(), call.order.id, answer, 0, step); });
    }
    return calls;
  }

  /// Until no order is due.
  void settle() {
    do {
      finalize();
    } while (send_lane(Lane::hold) + send_lane(Lane::settlement) +
                 answer_as_maker(MakerAnswer::confirmed).size() >
             0);
  }

  /// The request as it comes back from waiting for its pledge.
  issuing::Request referred(issuing::Request request) {
    const auto question = decision_on(request).question;
    EXPECT_TRUE(question && question->pledge);
    if (question) request.referral.id = question->referral;
    return request;
  }

  /// With a pledge, if it needs one, that is confirmed in time.
  issuing::Reason pay(issuing::Request request) {
    const issuing::Decision decision = decision_on(request);
    if (!decision.question) return decision.answer.reason;
    request.referral.id = decision.question->referral;
    send_lane(Lane::hold);
    answer_as_maker(MakerAnswer::confirmed);
    return send(request);
  }

  issuing::Request paid(const issuing::Request& request) {
    EXPECT_EQ(pay(request), issuing::Reason::approved);
    return request;
  }

  void present(const issuing::Request& sale, std::int64_t amount, issuing::Part part = {},
               bool is_reversal = false) {
    issuing::Presentment record{
        .card = card, .sale = sale.message, .part = part, .is_reversal = is_reversal};
    record.sale.name = {};
    record.sale.amount = record.sale.billing = issuing::mzn(amount);
    run([&](tables::Step& step) { EXPECT_TRUE(clear(tables(), record, step)); });
  }

  /// What the books say is in that place.
  std::int64_t tokens_in(ledger::Role role) {
    const auto* known =
        own().ledger.system_accounts.find({account(card).tenant, role, token_of(id)});
    return known != nullptr ? -own().ledger.accounts.at(known->account).posted : 0;
  }

  Notice last_notice() { return store.stored.at<Notice>({own().notices.last_kept_number()}); }

  Policy policy{.padding_bps = {{5812, 2000}}};
  ChainId id;

 private:
  static void add_logs(const Call& call, std::vector<Log>& logs) {
    const Order& order = call.order;
    const Address own_address = address_of(order.source);
    logs.push_back({.kind = LogKind::order_done,
                    .account = own_address,
                    .id = call.id,
                    .amount = order.amount});
    if (order.kind == OrderKind::collect || order.kind == OrderKind::withdraw) {
      logs.push_back(transfer(own_address, elsewhere, order.amount));
    } else if (order.kind == OrderKind::refund) {
      logs.push_back(transfer(elsewhere, own_address, order.amount));
    }
  }

  std::uint64_t head_ = 0;
  std::uint64_t nonce_ = 0;
  std::vector<std::pair<SentTransaction::Key, std::vector<Verdict>>> receipts_;
};

}  // namespace chain
