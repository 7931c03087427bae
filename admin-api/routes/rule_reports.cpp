#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/rule_json.hpp"
#include "issuing/rules_reports.hpp"
#include "issuing/transactions.hpp"

namespace admin_api {
namespace {

constexpr std::size_t max_explained_events = 100;

Json seen_json(const issuing::RuleOutcome& outcome) {
  if (outcome.finding.skip != risk::Skip::none) return {};
  const risk::Test& test = outcome.rule.test;
  const risk::Reading reading = outcome.finding.reading;
  JsonObject json{{"amount", Context::show(outcome.amount)}};
  if (test.kind != risk::Kind::two_countries) {
    if (reads_count(test)) json["count_before"] = reading.count;
    if (reads_amount(test)) {
      json["amount_before"] = Context::show(base::Money{reading.amount, test.max_amount.currency});
    }
  } else if (reading.count != 0) {
    json["other_country"] = country_code(static_cast<base::Country>(reading.count));
    json["seconds_ago"] = reading.amount;
  }
  return json;
}

/// The lists of a filter can be long, and the rule's history has them.
JsonObject rule_outcome_json(const View& view, const issuing::RuleOutcome& outcome) {
  const bool failed = outcome.reason != issuing::Reason::none;
  const bool is_shadow = outcome.rule.mode == risk::Mode::shadow;
  std::string_view word = outcome.finding.skip == risk::Skip::none ? "passed" : "skipped";
  if (failed) word = is_shadow ? "would_decline" : "declined";
  risk::Rule brief = outcome.rule;
  brief.filter = {};
  JsonObject rule = rule_json(view, brief);
  rule.erase("when");
  return {{"outcome", word},
          {"reason", failed ? Json(text_of(outcome.reason).name) : Json()},
          {"explanation", outcome.sentence},
          {"seen", seen_json(outcome)},
          {"rule", std::move(rule)}};
}

std::string_view stage_sentence(issuing::RulesStage stage) {
  switch (stage) {
    case issuing::RulesStage::no_rules: return "The card was under no rule.";
    case issuing::RulesStage::declined_earlier: return "It was declined before the rules ran.";
    case issuing::RulesStage::exempt: return "Rules judge only requests that ask to spend more.";
    case issuing::RulesStage::ran: break;
  }
  return "Every rule was tried.";
}

JsonObject explained_event_json(const View& view, const issuing::CardEvent& event) {
  const issuing::Explanation explanation = issuing::explain(view.stored, event);
  JsonArray rules;
  for (const auto& outcome : explanation.rules) rules.push_back(rule_outcome_json(view, outcome));
  JsonObject json = request_json(view, event);
  json["stage"] = name_of(explanation.stage);
  json["explanation"] = fmt::format("{} {}", text_of(event.answer.reason).explanation,
                                    stage_sentence(explanation.stage));
  json["rules_version"] = event.rules.version ? Json(event.rules.version.number) : Json();
  json["declined_by"] = view.show(event.rules.declined_by);
  json["rules"] = std::move(rules);
  return json;
}

Query explain_transaction(Call& call) {
  return [id = call.path_id<issuing::TransactionId>()](const View& view) -> Outcome {
    const auto first = view.find<issuing::CardEvent>({id.number});
    if (!first || first->follows) return not_found("transaction");
    JsonArray events;
    bool has_more = false;
    issuing::each_event_of(view.stored, *first, [&](const issuing::CardEvent& event) {
      has_more = events.size() == max_explained_events;
      if (!has_more) events.push_back(explained_event_json(view, event));
      return !has_more;
    });
    return ok({{"transaction_id", view.show(id)},
               {"events", std::move(events)},
               {"has_more_events", has_more}});
  };
}

JsonObject backtest_sum_json(const issuing::BacktestResult::Sum& sum) {
  JsonArray amounts;
  for (const auto& [currency, amount] : sum.amounts) {
    amounts.push_back(Context::show(base::Money{amount, currency}));
  }
  return {{"count", sum.count}, {"amounts", std::move(amounts)}};
}

JsonObject backtest_json(const View& view, const issuing::BacktestResult& result) {
  JsonArray declines;
  for (const auto& decline : result.declines) {
    JsonObject json = request_json(view, view.stored.at<issuing::CardEvent>(decline.event));
    json["would_be"] = text_of(decline.reason).name;
    json["explanation"] = decline.sentence;
    declines.push_back(std::move(json));
  }
  return {{"approved", backtest_sum_json(result.approved)},
          {"would_decline", backtest_sum_json(result.would_decline)},
          {"already_declined", result.already_declined},
          {"declines", std::move(declines)},
          {"stopped_at", result.stopped_at ? Context::show(*result.stopped_at) : Json()}};
}

issuing::Backtest read_backtest_span(const Field& body) {
  const Field to = body.optional("to");
  issuing::Backtest test{.from = body.required("from").instant(),
                         .to = to ? to.instant() : base::Instant::max()};
  if (test.to <= test.from) to.refuse("must be later than from");
  if (const Field limit = body.optional("limit")) {
    test.max_listed = static_cast<std::size_t>(limit.integer(0, issuing::Backtest::most_listed));
  }
  return test;
}

Query backtest_rule(Call& call) {
  const auto id = call.body.optional("rule_id").id<risk::RuleId>();
  const Field draft = id ? call.body.optional("rule") : call.body.required("rule");
  const Field scope = id ? draft.optional("scope") : draft.required("scope");
  const NamedScope named(scope, true);
  if (scope && !named) scope.refuse("must have tenant_id, program_id, customer_id or card_id");
  if (scope && id) scope.refuse("cannot be given together with rule_id");
  if (!id) static_cast<void>(draft.required("kind"));
  return [id, named, patch = RulePatch(draft),
          span = read_backtest_span(call.body)](const View& view) -> Outcome {
    const auto stored = view.find<risk::Rule>(id);
    if (id && !stored) return not_found("rule", "rule_id");
    const auto start = stored ? *stored : named.find(view, "rule.scope.");
    if (!start) return base::fail(start);
    const auto rule = risk::prepare(patch.over(*start));
    if (!rule) {
      return base::fail(rule.error().code, "rule." + rule.error().field, rule.error().message);
    }
    issuing::Backtest test = span;
    test.rule = *rule;
    return ok(backtest_json(view, issuing::run_backtest(view.stored, test)));
  };
}

}  // namespace

void add_rule_report_routes(Router& router) {
  router.query("GET", "/v1/transactions/{id}/explanation", Permission::read, explain_transaction);
  router.query("POST", "/v1/rules/backtest", Permission::manage_rules, backtest_rule).slow = true;
}

}  // namespace admin_api
