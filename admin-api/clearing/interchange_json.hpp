#pragma once

#include "admin-api/router.hpp"
#include "clearing/interchange/tables.hpp"

// What the routes of interchange and rewards share.
namespace admin_api::interchange {

namespace domain = clearing::interchange;

[[nodiscard]] base::Country read_country(const Field& field);
[[nodiscard]] Json country_json(base::Country country);

/// A designator or a product: up to four letters and digits, made upper case.
[[nodiscard]] base::InlineString<4> read_code(const Field& field);
[[nodiscard]] Json code_json(const base::InlineString<4>& code);

[[nodiscard]] std::vector<issuing::CategoryRange> read_categories(const Field& list);
[[nodiscard]] JsonArray categories_json(std::span<const issuing::CategoryRange> ranges);

[[nodiscard]] domain::Month read_month(const Field& field);

struct NamedProgram {
  issuing::Program program;
  domain::ProgramProfile profile;  ///< Blank if none has been set.
};
/// Both are empty also for another tenant's.
[[nodiscard]] std::optional<NamedProgram> find_program(const View& view, std::string_view slug);
[[nodiscard]] std::optional<NamedProgram> find_program(Change& change, std::string_view slug);

void add_rate_routes(Router& router);
void add_share_routes(Router& router);
void add_report_routes(Router& router);
void add_reward_routes(Router& router);

/// Which month of which book a request is about.
struct AskedMonth {
  explicit AskedMonth(const Field& object);

  [[nodiscard]] base::Result<domain::MonthKey> key(const Context& context) const;

  std::string tenant;
  base::Currency currency;
  domain::Month month;
};

}  // namespace admin_api::interchange
