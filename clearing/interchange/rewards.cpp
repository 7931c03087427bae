#include "clearing/interchange/rewards.hpp"

#include "base/names.hpp"

namespace clearing::interchange {
namespace {

const ledger::Account& wallet_of(const clearing::Tables& all, const EarnerKey& earner) {
  return all.ledger.accounts.at(account_of(earner.wallet));
}

/// Null if its program no longer gives that kind.
const RewardRule* rule_of(const clearing::Tables& all, const EarnerKey& earner) {
  const ProgramProfile* profile = all.interchange->programs.find(earner.program);
  const RewardRule* rule =
      profile != nullptr ? profile->rule_for(wallet_of(all, earner).currency) : nullptr;
  return rule != nullptr && rule->kind == earner.kind ? rule : nullptr;
}

MonthKey month_now(const clearing::Tables& all, const EarnerKey& earner, base::Instant now) {
  const ledger::Account& wallet = wallet_of(all, earner);
  return open_month(*all.interchange, {wallet.tenant, wallet.currency},
                    ledger::business_date(all.ledger, wallet.tenant, now));
}

/// A negative amount is taken from the wallet, even into overdraft.
base::Result<wallets::TransferId> pay_wallet(clearing::Tables& all, const EarnerKey& earner,
                                             std::int64_t amount, std::string description,
                                             tables::Step& step) {
  const ledger::Account wallet = wallet_of(all, earner);
  const ledger::AccountId rewards = ledger::system_account(
      all.ledger, {wallet.tenant, ledger::Role::rewards, wallet.currency}, step);
  return wallets::make_transfer(all.wallets,
                                {.flow = wallets::Flow::reward,
                                 .from = amount > 0 ? rewards : wallet.id,
                                 .to = amount > 0 ? wallet.id : rewards,
                                 .amount = std::abs(amount),
                                 .description = std::move(description),
                                 .is_forced = true},
                                step);
}

/// What a transaction with so much cleared on it earns, and would earn beyond its cap. Cash that
/// came with the sale does not count.
std::pair<std::int64_t, std::int64_t> reward_on(const RewardRule& rule,
                                                const issuing::Message& sale,
                                                std::int64_t cleared) {
  const std::int64_t total = sale.amount.minor_units;
  const std::int64_t spend =
      sale.cashback > 0 ? part_of(cleared, std::max<std::int64_t>(total - sale.cashback, 0), total)
                        : cleared;
  const std::int64_t reward = rule.rate.of(spend);
  const std::int64_t capped =
      rule.transaction_cap != 0 ? std::min(reward, rule.transaction_cap) : reward;
  return {capped, reward - capped};
}

bool is_spend(issuing::Operation operation) {
  return operation == issuing::Operation::purchase || operation == issuing::Operation::cashback;
}

Earner points_of(const clearing::Tables& all, issuing::CardId id) {
  const issuing::Card& card = all.issuing.cards.at(id);
  const EarnerKey key{card.wallet, card.program, RewardKind::points};
  const Earner* stored = all.interchange->earners.find(key);
  return stored != nullptr ? *stored : Earner{key};
}

PointsEntry keep_entry(Tables& own, Earner earner, PointsEntry entry, tables::Step& step) {
  entry.id = step.next_id(own.points_entries);
  entry.at = step.now();
  entry.earner = earner.id;
  entry.previous = std::exchange(earner.last_entry, entry.id);
  entry.balance = earner.balance();
  step.put(own.points_entries, entry);
  step.put(own.earners, earner);
  return entry;
}

base::Result<> pay_for_points(clearing::Tables& all, const EarnerKey& earner, PointsEntry& entry,
                              tables::Step& step) {
  const RewardRule* rule = rule_of(all, earner);
  if (rule == nullptr || rule->point_value.gives == 0) {
    return base::fail(base::ErrorCode::conflict, "to_wallet",
                      "the program gives its points no value in money");
  }
  if (wallet_of(all, earner).state != ledger::AccountState::open) {
    return base::fail(base::ErrorCode::conflict, "to_wallet", "the wallet is blocked or closed");
  }
  entry.paid = {rule->point_value.of(-entry.points), rule->currency};
  if (entry.paid.minor_units == 0) {
    return base::fail(base::ErrorCode::invalid_value, "points", "so few are worth nothing");
  }
  return pay_wallet(all, earner, entry.paid.minor_units, "Points redeemed", step)
      .and_then([&](wallets::TransferId transfer) {
        entry.transfer = transfer;
        return add_to_month(*all.interchange, month_now(all, earner, step.now()),
                            {.redeemed_points = entry.paid.minor_units}, step);
      });
}

auto too_few_points() {
  return base::fail(base::ErrorCode::insufficient_funds, "points", "the balance has too few");
}

}  // namespace

std::string_view name_of(RewardKind kind) {
  return base::name_among({"none", "cashback", "points"}, kind);
}

std::int64_t Ratio::of(std::int64_t quantity) const {
  if (quantity <= 0 || per <= 0) return 0;
  const auto exact = base::scale(quantity, gives, per, base::Rounding::down);
  return std::min(exact.value_or(base::max_amount), base::max_amount);
}

const RewardRule* ProgramProfile::rule_for(base::Currency currency) const {
  const auto rule = std::ranges::find(rewards, currency, &RewardRule::currency);
  return rule != rewards.end() ? &*rule : nullptr;
}

void Rewarder::add(const Record& record, const issuing::Message& sale, const issuing::Card& card,
                   const ProgramProfile* profile) {
  const Facts& facts = record.facts;
  const std::int64_t billed = facts.billing.minor_units;
  if (record.cleared.reversed_record != 0) return undo({record.cleared.reversed_record}, billed);
  const RewardRule* rule = profile != nullptr ? profile->rule_for(facts.billing.currency) : nullptr;
  if (rule == nullptr || covers(rule->excluded, sale.merchant_category)) return;
  const bool is_refund = facts.operation == issuing::Operation::refund && !facts.is_reversal;
  if (!is_refund && !is_spend(facts.operation)) return;
  const issuing::CardEvent& event = step_.at(all_.issuing.events, record.cleared.event);
  // Suspense and write-offs earn nothing, and nor did an original that we never saw.
  if (event.position.account != account_of(card.wallet) || (facts.is_reversal && !event.follows)) {
    return;
  }
  // By the transaction's total, so that clearing it in parts passes no cap and loses no rounding.
  const std::int64_t after = event.position.cleared;
  const std::int64_t before = facts.is_reversal ? after + billed : after - billed;
  const auto now = reward_on(*rule, sale, after);
  const auto was = reward_on(*rule, sale, before);
  if (now == was) return;
  const std::int64_t sign = is_refund ? -1 : 1;
  claims_.push_back({record.id,
                     billed,
                     {card.wallet, card.program, rule->kind},
                     sign * (now.first - was.first),
                     sign * (now.second - was.second)});
}

void Rewarder::undo(RecordId record, std::int64_t billed) { claims_.push_back({record, billed}); }

base::Result<> Rewarder::restore(RecordId record, std::int64_t billed, std::int64_t amount) {
  Reward reward = step_.at(own_.rewards, record);
  const Earner earner = earner_now(reward.earner);
  const std::int64_t given = std::min(amount, room_of(earner));
  reward.billed += billed;
  reward.amount += given;
  step_.put(own_.rewards, reward);
  return credit(earner, given);
}

base::Result<> Rewarder::finish() {
  std::vector<RecordId> undone;
  for (const Claim& claim : claims_) {
    if (!claim.earner.wallet) undone.push_back(claim.record);
  }
  step_.load(own_.rewards, std::span<const RecordId>(undone));
  for (const Claim& claim : std::exchange(claims_, {})) {
    if (auto done = claim.earner.wallet ? grant(claim) : revoke(claim); !done) return done;
  }
  for (const auto& [month, amount] : std::exchange(cashback_, {})) {
    if (auto added = add_to_month(own_, month, {.cashback = amount}, step_); !added) return added;
  }
  return {};
}

Earner Rewarder::earner_now(const EarnerKey& key) const {
  const Earner* stored = own_.earners.find(key);
  Earner earner = stored != nullptr ? *stored : Earner{key};
  const Month month = month_now(all_, key, step_.now()).month;
  if (month > earner.month) {
    earner.month = month;
    earner.in_month = earner.forgone = 0;
  }
  return earner;
}

std::int64_t Rewarder::room_of(const Earner& earner) const {
  if (wallet_of(all_, earner.id).state == ledger::AccountState::closed) return 0;
  const std::int64_t most = base::max_amount - earner.earned;
  const RewardRule* rule = rule_of(all_, earner.id);
  if (rule == nullptr || rule->monthly_cap == 0) return most;
  return std::clamp<std::int64_t>(rule->monthly_cap - earner.in_month, 0, most);
}

base::Result<> Rewarder::grant(const Claim& claim) {
  Earner earner = earner_now(claim.earner);
  Reward reward{claim.record, claim.earner, earner.month, claim.billed};
  // One refund may be for many purchases, so the cap shields it only as far as it cut purchases.
  reward.over_cap =
      std::clamp(claim.over_cap, -earner.over_cap, base::max_amount - earner.over_cap);
  earner.over_cap += reward.over_cap;
  const std::int64_t amount =
      claim.amount + std::min<std::int64_t>(claim.over_cap - reward.over_cap, 0);
  if (amount > 0) {
    reward.amount = std::min(amount, room_of(earner));
    reward.forgone = std::min(amount - reward.amount, base::max_amount - earner.forgone);
  } else {
    // Spend beyond the monthly cap earned nothing, so a refund comes off that first.
    reward.forgone = std::max(amount, -earner.forgone);
    reward.amount = std::max(amount - reward.forgone, -earner.earned);
  }
  earner.forgone += reward.forgone;
  step_.put(own_.rewards, reward);
  return credit(earner, reward.amount);
}

base::Result<> Rewarder::revoke(const Claim& claim) {
  const Reward* stored = step_.find(own_.rewards, claim.record);
  if (stored == nullptr || stored->billed == 0 || claim.billed <= 0) return {};
  Reward reward = *stored;
  Earner earner = earner_now(reward.earner);
  const std::int64_t left = std::max<std::int64_t>(reward.billed - claim.billed, 0);
  const std::int64_t change = std::clamp(
      part_of(reward.amount, left, reward.billed) - reward.amount, -earner.earned, room_of(earner));
  const std::int64_t forgone = part_of(reward.forgone, left, reward.billed);
  if (reward.month == earner.month) {
    earner.forgone =
        std::clamp<std::int64_t>(earner.forgone + forgone - reward.forgone, 0, base::max_amount);
  }
  const std::int64_t over_cap = part_of(reward.over_cap, left, reward.billed);
  earner.over_cap =
      std::clamp<std::int64_t>(earner.over_cap + over_cap - reward.over_cap, 0, base::max_amount);
  reward.over_cap = over_cap;
  reward.billed = left;
  reward.amount += change;
  reward.forgone = forgone;
  step_.put(own_.rewards, reward);
  return credit(earner, change);
}

base::Result<> Rewarder::credit(Earner earner, std::int64_t amount) {
  earner.earned += amount;
  earner.in_month += amount;
  step_.put(own_.earners, earner);
  if (amount == 0 || earner.id.kind != RewardKind::cashback) return {};
  const MonthKey month = month_now(all_, earner.id, step_.now());
  auto sum = std::ranges::find(cashback_, month, &std::pair<MonthKey, std::int64_t>::first);
  if (sum == cashback_.end()) sum = cashback_.insert(sum, {month, 0});
  sum->second += amount;
  return pay_wallet(all_, earner.id, amount, amount > 0 ? "Cashback" : "Cashback taken back", step_)
      .map([](wallets::TransferId /*made*/) {});
}

base::Result<PointsEntry> redeem_points(clearing::Tables& all, const PointsOrder& order,
                                        bool to_wallet, tables::Step& step) {
  Earner earner = points_of(all, order.card);
  if (order.points > earner.balance()) return too_few_points();
  earner.redeemed += order.points;
  PointsEntry entry{.is_redemption = true, .points = -order.points, .reason = order.reason};
  if (to_wallet) {
    if (auto paid = pay_for_points(all, earner.id, entry, step); !paid) return base::fail(paid);
  }
  return keep_entry(*all.interchange, earner, std::move(entry), step);
}

base::Result<PointsEntry> adjust_points(clearing::Tables& all, const PointsOrder& order,
                                        tables::Step& step) {
  Earner earner = points_of(all, order.card);
  if (order.points > 0 && rule_of(all, earner.id) == nullptr && earner.balance() >= 0) {
    return base::fail(base::ErrorCode::conflict, "points", "the card's program gives no points");
  }
  earner.adjusted += order.points;
  if (order.points < 0 && earner.balance() < 0) return too_few_points();
  if (std::abs(earner.adjusted) > base::max_amount) {
    return base::fail(base::ErrorCode::limit_exceeded, "points",
                      "the balance would pass its limit");
  }
  return keep_entry(*all.interchange, earner, {.points = order.points, .reason = order.reason},
                    step);
}

}  // namespace clearing::interchange
