#include "admin-api/clearing/interchange_json.hpp"
#include "admin-api/page.hpp"
#include "admin-api/tables.hpp"
#include "clearing/interchange/rewards.hpp"

// Programs' cashback and points, and what a card has earned.
namespace admin_api::interchange {
namespace {

using domain::Earner;
using domain::PointsEntry;
using domain::RewardKind;
using domain::RewardRule;

RewardRule read_reward_rule(const Field& item) {
  RewardRule rule{.currency = item.required("currency").currency(),
                  .kind = item.required("kind")
                              .one_of({RewardKind::cashback, RewardKind::points})
                              .value_or(RewardKind::none),
                  .excluded = read_categories(item.optional("excluded_categories")),
                  .transaction_cap = item.optional("transaction_cap").amount(),
                  .monthly_cap = item.optional("monthly_cap").amount()};
  if (rule.kind != RewardKind::points) {
    rule.rate = {item.required("bps").integer(1, domain::whole_bps), domain::whole_bps};
    return rule;
  }
  const Field earn = item.required("earn");
  rule.rate = {earn.required("points").amount(), earn.required("amount").amount()};
  if (const Field redeem = item.optional("redeem")) {
    rule.point_value = {redeem.required("amount").amount(), redeem.required("points").amount()};
    __extension__ using Wide = __int128;
    if (Wide{rule.rate.gives} * rule.point_value.gives >
        Wide{rule.rate.per} * rule.point_value.per) {
      redeem.refuse("points must not be worth more than the spend that earns them");
    }
  }
  return rule;
}

JsonObject reward_rule_json(const RewardRule& rule) {
  const auto cap = [](std::int64_t most) { return most != 0 ? Json(most) : Json(); };
  JsonObject shown{{"currency", Context::show(rule.currency)},
                   {"kind", name_of(rule.kind)},
                   {"excluded_categories", categories_json(rule.excluded)},
                   {"transaction_cap", cap(rule.transaction_cap)},
                   {"monthly_cap", cap(rule.monthly_cap)}};
  if (rule.kind == RewardKind::cashback) {
    shown["bps"] = rule.rate.gives;
    return shown;
  }
  shown["earn"] = JsonObject{{"points", rule.rate.gives}, {"amount", rule.rate.per}};
  if (rule.point_value.gives != 0) {
    shown["redeem"] =
        JsonObject{{"points", rule.point_value.per}, {"amount", rule.point_value.gives}};
  }
  return shown;
}

Outcome show_reward_rules(const NamedProgram& named) {
  JsonArray rules;
  for (const RewardRule& rule : named.profile.rewards) rules.push_back(reward_rule_json(rule));
  return ok({{"program_id", named.program.slug.view()}, {"rules", std::move(rules)}});
}

Command put_reward_rules(Call& call) {
  domain::ProgramProfile asked;
  for (const Field& item : call.body.required("rules").items(domain::ProgramProfile::max_rules)) {
    RewardRule rule = read_reward_rule(item);
    if (asked.rule_for(rule.currency) != nullptr) {
      item.required("currency").refuse("another rule has it");
    }
    asked.rewards.push_back(std::move(rule));
  }
  return [slug = call.path(), rules = std::move(asked.rewards)](Change& change) -> Outcome {
    auto named = find_program(change, slug);
    if (!named) return not_found("program");
    named->profile.rewards = rules;
    change.step.put(change.services.clearing.interchange->programs, named->profile);
    return show_reward_rules(*named);
  };
}

Query get_reward_rules(Call& call) {
  return [slug = call.path()](const View& view) -> Outcome {
    const auto named = find_program(view, slug);
    if (!named) return not_found("program");
    return show_reward_rules(*named);
  };
}

std::optional<issuing::Card> visible_card(const View& view, issuing::CardId id) {
  return view.find<issuing::CardProfile>(id) ? view.stored.find<issuing::Card>(id) : std::nullopt;
}

Earner earner_of(const View& view, const issuing::Card& card, RewardKind kind) {
  return view.stored.find<Earner>({card.wallet, card.program, kind}).value_or(Earner{});
}

JsonObject earnings_json(const Earner& earner) {
  return {
      {"earned", earner.earned},
      {"month", earner.month != domain::Month::none ? Json(format_month(earner.month)) : Json()},
      {"earned_in_month", earner.in_month}};
}

Query get_card_rewards(Call& call) {
  return [id = call.path_id<issuing::CardId>()](const View& view) -> Outcome {
    const auto card = visible_card(view, id);
    if (!card) return not_found("card");
    const Earner points = earner_of(view, *card, RewardKind::points);
    JsonObject shown = earnings_json(points);
    shown["redeemed"] = points.redeemed;
    shown["adjusted"] = points.adjusted;
    shown["balance"] = points.balance();
    const auto wallet = view.stored.at<ledger::Account>(account_of(card->wallet));
    return ok({{"card_id", view.show(id)},
               {"wallet_id", view.show(card->wallet)},
               {"currency", Context::show(wallet.currency)},
               {"cashback", earnings_json(earner_of(view, *card, RewardKind::cashback))},
               {"points", std::move(shown)}});
  };
}

JsonObject points_entry_json(const Context& context, const PointsEntry& entry) {
  return {{"id", context.show(entry.id)},
          {"wallet_id", context.show(entry.earner.wallet)},
          {"kind", entry.is_redemption ? "redemption" : "adjustment"},
          {"points", entry.points},
          {"balance", entry.balance},
          {"paid", entry.transfer ? Context::show(entry.paid) : Json()},
          {"transfer_id", context.show(entry.transfer)},
          {"reason", entry.reason.empty() ? Json() : Json(entry.reason)},
          {"created_at", Context::show(entry.at)}};
}

Query list_points_entries(Call& call) {
  return
      [paging = Paging(call), id = call.path_id<issuing::CardId>()](const View& view) -> Outcome {
        const auto card = visible_card(view, id);
        if (!card) return not_found("card");
        Page page(paging);
        auto next = paging.from != 0 ? domain::PointsEntryId{paging.from}
                                     : earner_of(view, *card, RewardKind::points).last_entry;
        while (next) {
          const auto entry = view.stored.at<PointsEntry>(next);
          if (!page.offer(next.number, [&] { return Json(points_entry_json(view, entry)); })) break;
          next = entry.previous;
        }
        return page.finish();
      };
}

Command redeem_card_points(Call& call) {
  const domain::PointsOrder order{call.path_id<issuing::CardId>(),
                                  call.body.required("points").amount(),
                                  call.body.optional("reason").label(max_operator_reason_bytes)};
  return [order, to_wallet = call.body.required("to_wallet").boolean()](Change& change) -> Outcome {
    if (change.find(change.services.issuing.card_profiles, order.card) == nullptr) {
      return not_found("card");
    }
    const auto entry = redeem_points(change.services.clearing, order, to_wallet, change.step);
    if (!entry) return base::fail(entry);
    return created(points_entry_json(change, *entry));
  };
}

Command adjust_card_points(Call& call) {
  const Field points = call.body.required("points");
  const domain::PointsOrder order{call.path_id<issuing::CardId>(),
                                  points.integer(-base::max_amount, base::max_amount),
                                  call.body.required("reason").label(max_operator_reason_bytes)};
  if (points && order.points == 0) points.refuse("must not be zero");
  return [order](Change& change) -> Outcome {
    if (change.find(change.services.issuing.card_profiles, order.card) == nullptr) {
      return not_found("card");
    }
    const auto entry = adjust_points(change.services.clearing, order, change.step);
    if (!entry) return base::fail(entry);
    change.reason = order.reason;
    return created(points_entry_json(change, *entry));
  };
}

}  // namespace

void add_reward_routes(Router& router) {
  using enum Permission;
  // A reward is paid before its tenant is charged, so only the platform may say what one is worth.
  router.command("PUT", "/v1/programs/{id}/rewards", manage_funds, put_reward_rules)
      .needs_second_operator = true;
  router.query("GET", "/v1/programs/{id}/rewards", read, get_reward_rules);
  router.query("GET", "/v1/cards/{id}/rewards", read, get_card_rewards);
  router.query("GET", "/v1/cards/{id}/points/entries", read, list_points_entries);
  router.command("POST", "/v1/cards/{id}/points/redemptions", move_money, redeem_card_points)
      .needs_key = true;
  Route& adjust =
      router.command("POST", "/v1/cards/{id}/points/adjustments", manage_funds, adjust_card_points);
  adjust.needs_key = true;
  adjust.needs_second_operator = true;
}

}  // namespace admin_api::interchange
