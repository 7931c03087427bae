#include "admin-api/page.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/tables.hpp"

namespace admin_api {
namespace {

constexpr std::size_t max_filter_bytes = 200;

enum class Ending { done, started, forbidden, refused, requested };

std::string_view name_of(Ending ending) {
  constexpr std::array<std::string_view, 5> names{"done", "started", "forbidden", "refused",
                                                  "requested"};
  return names.at(static_cast<std::size_t>(ending));
}

Ending ending_of(const AuditEntry& entry) {
  if (entry.status == 401 || entry.status == 403) return Ending::forbidden;
  if (entry.status >= 400) return Ending::refused;
  if (entry.oversight == Oversight::requested) return Ending::requested;
  return entry.is_start ? Ending::started : Ending::done;
}

JsonObject to_json(const View& view, const AuditEntry& entry) {
  const auto token = view.stored.find<Token>(entry.token);
  return {{"id", view.show(entry.id)},
          {"at", Context::show(entry.at)},
          {"token_id", view.show(entry.token)},
          {"account_id", view.show(entry.account)},
          {"token_name", token ? Json(token->name) : Json()},
          {"role", token ? Json(name_of(token->role)) : Json()},
          {"tenant_id", view.show(entry.tenant)},
          {"address", entry.address},
          {"action", entry.action},
          {"target_id", Context::show(entry.target)},
          {"outcome", name_of(ending_of(entry))},
          {"status", entry.status},
          {"code", Context::show(entry.code)},
          {"alone", entry.oversight == Oversight::alone},
          {"approved_by", view.show(entry.approver)},
          {"reason", Context::show(entry.reason)}};
}

struct AuditFilter {
  TokenId token;
  std::string target;
  std::string action;
  std::optional<Ending> ending;
  base::Instant since;
  base::Instant until;

  [[nodiscard]] bool keeps(const AuditEntry& entry) const {
    return (!token || entry.token == token) && (target.empty() || entry.target == target) &&
           (action.empty() || entry.action == action) && (!ending || ending_of(entry) == ending) &&
           entry.at < until;
  }
};

Query list_audit(Call& call) {
  using enum Ending;
  const Field until = call.query.optional("until");
  const AuditFilter filter{.token = call.query.optional("token_id").id<TokenId>(),
                           .target = call.query.optional("target_id").text(max_filter_bytes),
                           .action = call.query.optional("action").text(max_filter_bytes),
                           .ending = call.query.optional("outcome").one_of(
                               {done, started, forbidden, refused, requested}),
                           .since = call.query.optional("since").instant(),
                           .until = until ? until.instant() : base::Instant::max()};
  return [filter, paging = Paging::by_tenant(call)](const View& view) {
    const auto show = [&](const AuditEntry& entry) {
      return filter.keeps(entry) ? Json(to_json(view, entry)) : Json();
    };
    return Listing<AuditEntry>(view, paging, show).all_while([&](const AuditEntry& entry) {
      return entry.at >= filter.since;
    });
  };
}

}  // namespace

void add_audit_routes(Router& router) {
  router.query("GET", "/v1/audit", Permission::read_audit, list_audit);
}

}  // namespace admin_api
