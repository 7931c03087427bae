#include "issuing/draft.hpp"

#include "issuing/fees.hpp"
#include "issuing/rules.hpp"
#include "wallets/charge.hpp"

namespace issuing {
namespace {

using ledger::Overdraft;

ledger::Purpose purpose_of(const Draft& draft) {
  const EventType type = draft.event.type;
  if (type == EventType::reversal || type == EventType::clearing_reversal) {
    return ledger::Purpose::card_reversal;
  }
  if (draft.before.posted != 0) return ledger::Purpose::card_adjustment;
  return draft.event.position.credit ? ledger::Purpose::card_credit : ledger::Purpose::card_payment;
}

[[gnu::noinline]] base::Result<> post_difference(Case& on, Draft& draft, Overdraft overdraft) {
  CardEvent& event = draft.event;
  const Position& after = event.position;
  const std::int64_t to_holder = (after.posted - draft.before.posted) * (after.credit ? 1 : -1);
  if (to_holder == 0) return {};
  wallets::Legs legs{{after.account, to_holder}};
  if (event.message.on_us != 0) {
    legs.insert(legs.end(), on.other_side.begin(), on.other_side.end());
  } else {
    const ledger::SystemAccountKey network{event.tenant, ledger::Role::card_settlement,
                                           after.currency};
    legs.push_back({ledger::system_account(on.tables.ledger, network, on.step), -to_holder});
  }
  wallets::add_charge(on.tables.ledger, wallets::Flow::card_purchase,
                      after.posted_charge() - draft.before.posted_charge(), after.account, {}, legs,
                      on.step);
  return ledger::post(
             on.tables.ledger,
             {purpose_of(draft), event.transaction().number, {legs.data(), legs.size()}, overdraft},
             on.step)
      .map([&](ledger::PostingId posting) { event.posting = posting; });
}

/// An event that posts never holds more, and a release cannot fail, so this is all or nothing.
base::Result<> move_money(Case& on, Draft& draft) {
  const Position& after = draft.event.position;
  const std::int64_t more_held = after.held() - draft.before.held();
  // A request has had its funds checked, counting any hold that it releases. The ledger checks
  // again where it can.
  const Overdraft overdraft = is_request(draft.event.message.name.kind) &&
                                      draft.event.type != EventType::import && more_held >= 0
                                  ? overdraft_of(on)
                                  : Overdraft::allow;
  if (auto posted = post_difference(on, draft, overdraft); !posted || more_held == 0) return posted;
  return ledger::change_hold(on.tables.ledger, after.account, more_held, overdraft, on.step);
}

std::uint64_t latest_time_in(const CardEvent& event) {
  const Message& message = event.message;
  if (message.name.kind == Kind::none) return 0;
  std::uint64_t latest = with_year(message.name.sent, event.at);
  if (message.repeat_stamp != 0)
    latest = std::max(latest, with_year(message.repeat_stamp, event.at));
  // So that the original, when it comes, does not pass for the card's newest message.
  if (event.awaits_original)
    latest = std::max(latest, with_year(message.likely_original().sent, event.at));
  return latest;
}

void place(Draft& draft, const ledger::Account& account, base::Money merchant) {
  Position& position = draft.event.position;
  position.account = account.id;
  position.currency = account.currency;
  position.merchant_amount = merchant;
  if (!draft.before.account) position.credit = is_credit(draft.event.message.operation);
}

}  // namespace

std::uint32_t stranger_of(const hsm::Fingerprint& card) {
  std::uint32_t bits = 0;
  for (const char byte : std::span(card.digest).first(4))
    bits = bits << 8U | static_cast<std::uint8_t>(byte);
  return bits;
}

[[gnu::flatten]] Case open_case(Tables& tables, const Card* card, std::uint32_t stranger,
                                tables::Step& step) {
  Case on{tables, step, card};
  if (card == nullptr) {
    on.stranger = stranger;
    if (const StrangerActivity* shared = tables.stranger_activity.find(0)) {
      on.activity = {.last_event = shared->last_event, .latest_sent = shared->latest_sent};
    }
    return on;
  }
  on.program = &tables.programs.at(card->program);
  on.wallet = &tables.ledger.accounts.at(account_of(card->wallet));
  const CardActivity* activity = tables.activity.find(card->id);
  on.activity = activity != nullptr ? *activity : CardActivity{card->id};
  return on;
}

Draft begin_draft(const Case& on, EventType type) {
  return {.event = {.id = on.step.next_id(on.tables.events),
                    .at = on.step.now(),
                    .card = on.activity.id,
                    .previous = on.activity.last_event,
                    .sent_before = on.activity.latest_sent,
                    .tenant = on.program != nullptr ? on.program->tenant : base::TenantId{},
                    .stranger = on.stranger,
                    .type = type}};
}

void join(Draft& draft, const CardEvent& original, const CardEvent& latest) {
  draft.event.follows = original.transaction();
  draft.event.amends = latest.id;
  draft.event.original = original.id;
  draft.event.position = draft.before = latest.position;
}

void answer_without_effect(Draft& draft, Reason reason) {
  CardEvent& event = draft.event;
  event.answer = {.reason = reason};
  event.hold_days = 0;
  event.position = draft.before;
  if (event.follows) return;
  const bool declined = is_decline(reason) || reason == Reason::network_declined;
  event.position = {.merchant_amount = event.message.amount,
                    .status = declined ? Status::declined : Status::closed,
                    .credit = is_credit(event.message.operation)};
}

std::optional<std::int64_t> amount_in(base::Currency currency, const Message& message) {
  if (message.billing.currency == currency && message.billing.minor_units > 0) {
    return message.billing.minor_units;
  }
  const bool nothing = message.amount.minor_units == 0 && message.billing.minor_units == 0;
  if (message.amount.currency == currency || nothing) return message.amount.minor_units;
  return std::nullopt;
}

void set_pending(Draft& draft, const ledger::Account& account, std::int64_t amount,
                 base::Money merchant) {
  place(draft, account, merchant);
  draft.event.position.pending = amount;
  draft.event.position.status = amount > 0 ? Status::pending : Status::reversed;
}

void add_pending(Draft& draft, const ledger::Account& account, std::int64_t amount,
                 base::Money merchant) {
  // Neither sum can overflow before the ledger's limit is passed, which then refuses a hold.
  const auto capped = [](std::int64_t sum) { return std::min(sum, ledger::max_balance + 1); };
  const std::int64_t total = capped(draft.before.pending + amount);
  base::Money merchant_total = draft.before.merchant_amount;
  merchant_total.minor_units = capped(merchant_total.minor_units + merchant.minor_units);
  const bool comparable = merchant.minor_units == 0 || merchant.currency == merchant_total.currency;
  set_pending(draft, account, total,
              comparable ? merchant_total : base::Money{total, account.currency});
}

void set_posted(Draft& draft, const ledger::Account& account, std::int64_t amount,
                base::Money merchant) {
  place(draft, account, merchant);
  Position& position = draft.event.position;
  position.pending = 0;
  position.posted = amount;
  position.expires = {};
  position.captured = true;
  position.status = amount > 0 ? Status::posted : Status::reversed;
}

void start_clock(Draft& draft, int days) {
  CardEvent& event = draft.event;
  const auto expires = std::chrono::floor<std::chrono::seconds>(event.at) + std::chrono::days(days);
  if (draft.before.status == Status::pending && draft.before.expires >= expires) return;
  event.position.expires = expires;
  event.hold_days = static_cast<std::uint8_t>(days);
}

[[gnu::flatten]] void record(Case& on, Draft& draft) {
  CardEvent& event = draft.event;
  // What was cleared of a hold outlasts the rest of it.
  if (event.position.pending == 0 && event.position.posted > 0)
    event.position.status = Status::posted;
  if (event.message.on_us != 0) event.position.cleared = event.position.posted;
  price(on, draft);
  if (const auto moved = move_money(on, draft); !moved) {
    const bool short_of_funds = moved.error().code == base::ErrorCode::insufficient_funds;
    answer_without_effect(draft,
                          short_of_funds ? Reason::insufficient_funds : Reason::balance_limit);
    event.awaits_original = false;
  }
  if (on.card != nullptr && on.card->form == CardForm::single_use && !event.position.credit &&
      event.position.pending + event.position.posted > 0) {
    on.activity.is_spent = true;
  }
  on.activity.last_event = event.id;
  on.activity.latest_sent = std::max(event.sent_before, latest_time_in(event));

  Tables& tables = on.tables;
  if (on.card != nullptr && tables.risk.in_use() != nullptr) count_for_rules(on, draft);
  on.step.put(tables.events, event);
  if (on.card != nullptr) {
    on.step.put(tables.activity, on.activity);
  } else {
    on.step.put(tables.stranger_activity, StrangerActivity{0, event.id, on.activity.latest_sent});
  }
  if (event.follows) on.step.put(tables.follow_ups, FollowUp{{{event.follows, event.id}}});
  if (event.hold_days != 0) queue_for_expiry(tables, event, on.step);
  if (event.source) count_in_totals(tables, event, draft.before, on.step);
  if (on.is_mirrored() && event.position.account == on.wallet->id) {
    tables.funding->follow(event, draft.before, on.pledge, on.step);
  }
}

}  // namespace issuing
