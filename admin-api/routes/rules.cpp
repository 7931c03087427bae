#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/routes/rule_json.hpp"
#include "issuing/tables.hpp"
#include "risk/rulebook.hpp"

namespace admin_api {
namespace {

JsonObject changed_rule_json(const Change& change, risk::RuleId id) {
  const issuing::Tables& tables = change.services.issuing;
  const risk::Rule& rule = tables.risk.rules.at(id);
  if (rule.scope.level != risk::Level::program) return rule_json(change, rule, {});
  return rule_json(change, rule, tables.programs.at({rule.scope.number}).slug.view());
}

/// A scope is never erased and never changes tenant, so the command has nothing to confirm.
Preparation post_rule(Call& call) {
  const Field scope = call.body.required("scope");
  const NamedScope named(scope, true);
  if (scope && !named) scope.refuse("must have tenant_id, program_id, customer_id or card_id");
  static_cast<void>(call.body.required("name"));
  static_cast<void>(call.body.required("kind"));
  return [named, patch = RulePatch(call.body)](const View& view) {
    return named.find(view, "scope.").map([&](const risk::Rule& scoped) -> Command {
      return [draft = patch.over(scoped)](Change& change) -> Outcome {
        const auto id = risk::create_rule(change.services.issuing.risk, draft, change.step);
        if (!id) return base::fail(id);
        return created(changed_rule_json(change, *id));
      };
    });
  };
}

Command patch_rule(Call& call) {
  return
      [id = call.path_id<risk::RuleId>(), patch = RulePatch(call.body)](Change& change) -> Outcome {
        risk::Tables& tables = change.services.issuing.risk;
        const risk::Rule* rule = change.find(tables.rules, id);
        if (rule == nullptr) return not_found("rule");
        const auto updated = risk::update_rule(tables, patch.over(*rule), change.step);
        if (!updated) return base::fail(updated);
        return ok(changed_rule_json(change, id));
      };
}

Command remove_rule(Call& call) {
  return [id = call.path_id<risk::RuleId>()](Change& change) -> Outcome {
    risk::Tables& tables = change.services.issuing.risk;
    if (change.find(tables.rules, id) == nullptr) return not_found("rule");
    risk::delete_rule(tables, id, change.step);
    return ok(changed_rule_json(change, id));
  };
}

Query get_rule(Call& call) {
  return [id = call.path_id<risk::RuleId>()](const View& view) -> Outcome {
    const auto rule = view.find<risk::Rule>(id);
    if (!rule) return not_found("rule");
    return ok(rule_json(view, *rule));
  };
}

Query list_rules(Call& call) {
  using enum risk::Level;
  return [named = NamedScope(call.query, false),
          level = call.query.optional("scope").one_of({tenant, program, customer, card}),
          paging = Paging::by_tenant(call)](const View& view) -> Outcome {
    const Listing<risk::Rule> rules(view, paging, [&](const risk::Rule& rule) {
      const bool is_wanted = !rule.deleted && (!level || rule.scope.level == level);
      return is_wanted ? Json(rule_json(view, rule)) : Json();
    });
    if (!named) return rules.all();
    const auto scoped = named.find(view, "");
    if (!scoped) return base::fail(scoped);
    const auto set = view.stored.find<risk::RuleSet>(scoped->scope).value_or(risk::RuleSet{});
    return rules.among(set.rules);
  };
}

/// A page of what `Membership` ties to the rule in the path.
template <class Membership>
Query list_of_rule(Call& call, JsonObject (*show)(const View&, typename Membership::Member)) {
  return [show, id = call.path_id<risk::RuleId>(),
          paging = Paging(call)](const View& view) -> Outcome {
    if (!view.find<risk::Rule>(id)) return not_found("rule");
    Page page(paging);
    tables::each_member<Membership>(view.stored, id, {paging.from}, tables::Order::descending,
                                    [&](typename Membership::Member member) {
                                      return page.offer(member.number,
                                                        [&] { return Json(show(view, member)); });
                                    });
    return page.finish();
  };
}

Query list_rule_history(Call& call) {
  return list_of_rule<risk::RuleRevision>(call, [](const View& view, risk::RevisionId id) {
    return rule_json(view, view.stored.at<risk::Revision>(id).whole());
  });
}

Query list_rule_hits(Call& call) {
  return list_of_rule<risk::Hit>(call, [](const View& view, risk::EventNumber event) {
    return request_json(view, view.stored.at<issuing::CardEvent>({event.number}));
  });
}

}  // namespace

void add_rule_routes(Router& router) {
  router.prepared("POST", "/v1/rules", Permission::manage_rules, post_rule);
  router.query("GET", "/v1/rules", Permission::read, list_rules);
  router.query("GET", "/v1/rules/{id}", Permission::read, get_rule);
  router.command("PATCH", "/v1/rules/{id}", Permission::manage_rules, patch_rule);
  router.command("DELETE", "/v1/rules/{id}", Permission::manage_rules, remove_rule);
  router.query("GET", "/v1/rules/{id}/history", Permission::read, list_rule_history);
  router.query("GET", "/v1/rules/{id}/hits", Permission::read, list_rule_hits);
}

}  // namespace admin_api
