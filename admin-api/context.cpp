#include "admin-api/context.hpp"

#include <boost/json/serialize.hpp>

#include "admin-api/tokens.hpp"
#include "base/text.hpp"
#include "issuing/tables.hpp"
#include "store/store.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {

Json Context::show_id(std::string_view prefix, std::uint64_t number) const {
  return number != 0 ? Json(services.ids.format(prefix, number)) : Json();
}

Json Context::show(base::Instant instant) {
  return instant == base::Instant{} ? Json() : Json(base::format_instant(instant));
}

Json Context::show(base::Currency currency) {
  return currency == base::Currency::none ? Json() : Json(base::currency_code(currency));
}

Json Context::show(base::Money money) {
  if (money == base::Money{}) return {};
  return JsonObject{{"amount", money.minor_units}, {"currency", show(money.currency)}};
}

Json Context::show(std::string_view text) {
  return text.empty() ? Json() : Json(base::printable(text));
}

base::Result<base::TenantId> Context::tenant(std::string_view slug) const {
  if (slug.empty()) return caller.tenant;
  const base::TenantId found = base::is_slug(slug) ? find_tenant(slug) : base::TenantId{};
  if (found && caller.sees(found)) return named_ = found;
  return base::fail(base::ErrorCode::not_found, "tenant_id", "there is no such tenant");
}

base::Result<base::TenantId> Context::tenant_or_default(std::string_view slug) const {
  return tenant(slug.empty() && !caller.tenant ? wallets::default_slug : slug);
}

Json View::show(base::TenantId tenant) const {
  return tenant ? show(stored.at<wallets::Tenant>(tenant).slug.view()) : Json();
}

base::TenantId View::find_tenant(std::string_view slug) const {
  const auto found = stored.find<wallets::TenantBySlug>(slug);
  return found ? found->tenant : base::TenantId{};
}

Json Change::show(base::TenantId tenant) const {
  return tenant ? show(services.issuing.wallets.tenants.at(tenant).slug.view()) : Json();
}

base::TenantId Change::find_tenant(std::string_view slug) const {
  const wallets::Tenant* found = wallets::find_tenant(services.issuing.wallets, slug);
  return found != nullptr ? found->id : base::TenantId{};
}

base::Result<> Desk::with_view(base::FunctionRef<void(const View&)> use) const {
  return services.store.read(
      [&](const tables::Reader& stored) { use(View(services, caller, stored)); });
}

base::Result<> Desk::with_change(base::FunctionRef<bool(Change&)> keeps) const {
  return services.store.run([&](tables::Step& step) {
    Change running(services, caller, step);
    if (!keeps(running)) step.undo();
  });
}

void Lines::begin() {
  if (!stream_) stream_ = reply_.stream({.content_type = "application/x-ndjson"}, settings_);
}

void Lines::begin_file(std::string content_type, std::string_view name) {
  is_file_ = true;
  const std::string disposition = "attachment; filename=\"" + std::string(name) + '"';
  stream_ = reply_.stream(
      {.headers = {{"Content-Disposition", disposition}}, .content_type = std::move(content_type)},
      settings_);
}

bool Lines::send(const JsonObject& line) { return send_text(serialize(line) + '\n'); }

bool Lines::send_text(std::string_view lines) {
  begin();
  return stream_->write_blocking(lines);
}

bool Lines::is_open() const {
  // An account's session has no row, and none of its streams is endless.
  return (!stream_ || stream_->is_open()) &&
         (!caller.token || services.tokens.works(caller.token, base::wall_clock()));
}

base::Result<> Lines::with_view(base::FunctionRef<void(const View&)> use) const {
  return services.store.read(
      [&](const tables::Reader& stored) { use(View(services, caller, stored)); });
}

void Lines::end(const base::Result<void, Refusal>& outcome) {
  if (!outcome && !stream_) return reply_(to_response(outcome.error()));
  if (!outcome && is_file_) return stream_.reset();
  begin();
  if (!outcome) send(to_json(outcome.error()));
  stream_->finish();
}

}  // namespace admin_api
