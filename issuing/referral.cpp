#include "issuing/fees.hpp"
#include "issuing/refer.hpp"
#include "issuing/security.hpp"
#include "ledger/ledger.hpp"

namespace issuing {
namespace {

Referral::Key referral_key(const Request& request) {
  const Message& message = request.message;
  Referral::Key key{request.card.digest, message.name, message.terminal};
  key.name.sent = message.stamp();
  return key;
}

const DecisionWebhook* webhook_of(const Case& on) {
  return on.card != nullptr ? on.tables.decision_webhooks.find({on.program->id}) : nullptr;
}

/// What the draft adds to its transaction.
std::int64_t amount_added(const Draft& draft) {
  const Position& after = draft.event.position;
  return after.pending + after.posted - draft.before.pending - draft.before.posted;
}

std::optional<Decision> open_referral(Case& on, const Request& request,
                                      const DecisionWebhook& webhook, PledgeId pledge,
                                      Draft& draft) {
  price(on, draft);
  const std::int64_t amount = amount_added(draft);
  const std::int64_t fee = draft.event.position.charge.total() - draft.before.charge.total();
  const Referral referral{
      .id = referral_key(request),
      // A pledge that follows a ruling keeps the id by which the program knows the request.
      .number = pledge && request.referral.id ? request.referral.id
                                              : ReferralId{on.step.random() >> 1U | 1U},
      .at = on.step.now(),
      .account = on.wallet->id,
      .reserved = draft.event.position.credit ? 0 : std::max<std::int64_t>(amount + fee, 0),
      .card = request.card,
      .token = request.token,
      .source = request.source,
      .checks = draft.event.checks,
      .message = request.message,
      .pledge = pledge};
  auto question = std::make_shared<const Question>(
      Question{.referral = referral.number,
               .webhook = webhook,
               .program = on.program->slug,
               .card = *on.card,
               .event = draft.event,
               .amount = {amount, on.wallet->currency},
               .available = on.is_mirrored()
                                ? on.tables.funding->cover(*on.wallet, draft.event, on.step).balance
                                : on.wallet->available(),
               .pledge = pledge});
  if (referral.reserved != 0 &&
      !ledger::change_hold(on.tables.ledger, referral.account, referral.reserved, overdraft_of(on),
                           on.step)) {
    if (pledge) on.tables.funding->end_pledge(pledge, on.step);
    answer_without_effect(draft, Reason::balance_limit);
    return std::nullopt;
  }
  on.step.put(on.tables.referrals, referral);
  if (give_back_tries(on, referral.checks.pin)) on.step.put(on.tables.activity, on.activity);
  return Decision{.question = std::move(question)};
}

std::optional<Decision> ask_program(Case& on, const Request& request, Draft& draft) {
  switch (request.referral.ruling) {
    case Ruling::approved:
    case Ruling::approved_by_default: return std::nullopt;
    case Ruling::declined:
      answer_without_effect(draft, Reason::declined_by_program);
      return std::nullopt;
    case Ruling::declined_by_default:
      answer_without_effect(draft, Reason::program_unreachable);
      return std::nullopt;
    case Ruling::none: break;
  }
  const DecisionWebhook* webhook = webhook_of(on);
  if (webhook == nullptr || on.pledge || !webhook->is_set() ||
      request.message.operation == Operation::balance_inquiry) {
    return std::nullopt;
  }
  return open_referral(on, request, *webhook, {}, draft);
}

std::optional<Decision> secure_funds(Case& on, const Request& request, Draft& draft) {
  const CardEvent& event = draft.event;
  if (!is_approval(event.answer.reason) || event.position.credit || !event.position.account) {
    return std::nullopt;
  }
  price(on, draft);
  const auto [refusal, awaited] =
      on.tables.funding->secure(event, draft.before, on.pledge, on.step);
  if (awaited) return open_referral(on, request, {}, awaited, draft);
  if (refusal != Reason::none) answer_without_effect(draft, refusal);
  return std::nullopt;
}

}  // namespace

Returned close_referral(Tables& tables, const Request& request, tables::Step& step) {
  const Referral::Key key = referral_key(request);
  const Referral* referral = tables.referrals.find(key);
  if (referral == nullptr || referral->number != request.referral.id) return {};
  const Returned returned{referral->reserved, referral->pledge};
  if (referral->reserved != 0) {
    const auto freed = ledger::change_hold(tables.ledger, referral->account, -referral->reserved,
                                           ledger::Overdraft::allow, step);
    base::invariant(freed.has_value(), "a hold can always be released");
  }
  step.erase(tables.referrals, key);
  return returned;
}

std::optional<Decision> find_open_referral(const Case& on, const Request& request) {
  if (request.late || (webhook_of(on) == nullptr && !on.is_mirrored())) return std::nullopt;
  const Referral* first = on.tables.referrals.find(referral_key(request));
  if (first == nullptr) return std::nullopt;
  return Decision{.repeat = true,
                  .question = std::make_shared<const Question>(Question{first->number})};
}

std::optional<Decision> refer(Case& on, const Request& request, Draft& draft) {
  if (auto question = ask_program(on, request, draft)) return question;
  return on.is_mirrored() ? secure_funds(on, request, draft) : std::nullopt;
}

std::vector<Referral::Key> find_referrals(const tables::Reader& stored, base::Instant made_by) {
  std::vector<Referral::Key> keys;
  stored.all<Referral>([&](const Referral& referral) {
    if (referral.at <= made_by) keys.push_back(referral.id);
  });
  return keys;
}

void abandon_referral(Tables& tables, const Referral::Key& key, tables::Step& step) {
  const Referral* referral = tables.referrals.find(key);
  if (referral == nullptr) return;
  const Request request{.card = referral->card,
                        .token = referral->token,
                        .source = referral->source,
                        .late = true,
                        .checks = referral->checks,
                        .referral = {referral->number},
                        .message = referral->message};
  static_cast<void>(decide(tables, request, step));
}

void claim_reserved_funds(const tables::Reader& stored, ledger::ClaimedHolds& holds) {
  stored.all<Referral>([&](const Referral& referral) {
    if (referral.reserved != 0) holds[referral.account] += referral.reserved;
  });
}

}  // namespace issuing
