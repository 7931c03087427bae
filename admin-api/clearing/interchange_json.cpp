#include "admin-api/clearing/interchange_json.hpp"

#include "admin-api/clearing/routes.hpp"
#include "base/text.hpp"

namespace admin_api::interchange {

base::Country read_country(const Field& field) {
  const auto country = base::parse_country(field.text(8));
  if (field && !country) field.refuse("must be an ISO 3166 country, such as MZ", "INVALID_FORMAT");
  return country.value_or(base::Country::none);
}

Json country_json(base::Country country) {
  return country != base::Country::none ? Json(base::country_code(country)) : Json();
}

base::InlineString<4> read_code(const Field& field) {
  const std::string code = base::to_upper(field.text(4));
  if (code.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") != std::string::npos) {
    field.refuse("must be 1 to 4 letters and digits", "INVALID_FORMAT");
  }
  return std::string_view(code);
}

Json code_json(const base::InlineString<4>& code) {
  return code.empty() ? Json() : Context::show(code.view());
}

std::vector<issuing::CategoryRange> read_categories(const Field& list) {
  constexpr std::int64_t max_category = 9999;
  std::vector<issuing::CategoryRange> ranges;
  for (const Field& item : list.items(domain::Rate::max_list_items)) {
    const std::int64_t first = item.required("first").integer(0, max_category);
    const std::int64_t last = std::max(first, item.optional("last").integer(first, max_category));
    ranges.push_back({static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(last)});
  }
  return ranges;
}

JsonArray categories_json(std::span<const issuing::CategoryRange> ranges) {
  JsonArray list;
  for (const issuing::CategoryRange range : ranges) {
    list.push_back(JsonObject{{"first", range.first}, {"last", range.last}});
  }
  return list;
}

domain::Month read_month(const Field& field) {
  const auto month = treasury::billing::parse_month(field.text(32));
  if (field && !month) field.refuse("must be such as 2026-03", "INVALID_FORMAT");
  return month.value_or(domain::Month::none);
}

std::optional<NamedProgram> find_program(const View& view, std::string_view slug) {
  if (!base::is_slug(slug)) return std::nullopt;
  const auto named = view.stored.find<issuing::ProgramBySlug>(slug);
  const auto program = named ? view.find<issuing::Program>(named->program) : std::nullopt;
  if (!program) return std::nullopt;
  const auto profile = view.stored.find<domain::ProgramProfile>(program->id);
  return NamedProgram{*program, profile.value_or(domain::ProgramProfile{program->id})};
}

std::optional<NamedProgram> find_program(Change& change, std::string_view slug) {
  issuing::Tables& cards = change.services.issuing;
  const issuing::Program* program = issuing::find_program(cards, slug);
  if (program == nullptr || change.find(cards.programs, program->id) == nullptr) {
    return std::nullopt;
  }
  change.target = program->slug.view();
  const auto* profile = change.services.clearing.interchange->programs.find(program->id);
  return NamedProgram{*program,
                      profile != nullptr ? *profile : domain::ProgramProfile{program->id}};
}

AskedMonth::AskedMonth(const Field& object)
    : tenant(object.optional("tenant_id").slug()),
      currency(object.required("currency").currency()),
      month(read_month(object.required("month"))) {}

base::Result<domain::MonthKey> AskedMonth::key(const Context& context) const {
  return context.tenant_or_default(tenant).map(
      [&](base::TenantId id) { return domain::MonthKey{month, id, currency}; });
}

}  // namespace admin_api::interchange

void admin_api::add_interchange_routes(Router& router) {
  interchange::add_rate_routes(router);
  interchange::add_report_routes(router);
  interchange::add_share_routes(router);
  interchange::add_reward_routes(router);
}
