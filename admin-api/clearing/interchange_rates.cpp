#include "admin-api/clearing/interchange_json.hpp"
#include "admin-api/page.hpp"
#include "wallets/wallets.hpp"

// Rate tables, quotes, and what they need to know of a program.
namespace admin_api::interchange {
namespace {

using domain::Rate;
using domain::RateTable;
using domain::Trade;

constexpr std::size_t max_rate_table_bytes = std::size_t{256} << 10U;
constexpr std::int64_t max_clearing_days = 999;

Trade read_trade(const Field& field) {
  return field.one_of({Trade::purchase, Trade::cash, Trade::refund}).value_or(Trade::purchase);
}

issuing::EntryMode read_entry_mode(const Field& field) {
  using enum issuing::EntryMode;
  return field.one_of({unknown, manual, stripe, chip, contactless, fallback, ecommerce, on_file})
      .value_or(unknown);
}

clearing::Network read_network(const Field& field) {
  using enum clearing::Network;
  return field.one_of({mastercard, visa, processor}).value_or(none);
}

std::optional<std::int64_t> read_days(const Field& field) {
  return field ? std::optional(field.integer(0, max_clearing_days)) : std::nullopt;
}

base::Date read_day(const Field& field) {
  return std::chrono::floor<std::chrono::days>(field ? field.instant() : base::wall_clock());
}

template <class T>
std::vector<T> read_each(const Field& list, T (*read)(const Field&)) {
  std::vector<T> values;
  for (const Field& item : list.items(Rate::max_list_items)) values.push_back(read(item));
  return values;
}

void read_regions(const Field& list, RateTable& table) {
  table.region_by_country.resize(RateTable::country_numbers);
  for (const Field& region : list.items(RateTable::max_regions)) {
    const Field id = region.required("id");
    std::string name = id.slug();
    if (std::ranges::count(table.regions, name) != 0) id.refuse("another region has it");
    table.regions.push_back(std::move(name));
    for (const Field& item : region.required("countries").items(RateTable::country_numbers)) {
      const base::Country country = read_country(item);
      if (country == base::Country::none) continue;
      if (table.region_of(country) != 0) item.refuse("it is in a region already");
      table.region_by_country.at(static_cast<std::size_t>(country)) =
          static_cast<domain::RegionNumber>(table.regions.size());
    }
  }
}

domain::RegionNumber read_region(const Field& field, const RateTable& table) {
  if (!field) return 0;
  const auto found = std::ranges::find(table.regions, field.slug());
  if (found == table.regions.end()) field.refuse("must be the id of one of the table's regions");
  return static_cast<domain::RegionNumber>(found - table.regions.begin() + 1);
}

Rate read_rate(const Field& row, const RateTable& table) {
  const auto units = [&](std::string_view name) {
    return row.optional(name).integer(0, base::max_amount);
  };
  const Field border = row.optional("cross_border");
  Rate rate{.designator = read_code(row.required("designator")),
            .trades = read_each(row.optional("operations"), read_trade),
            .network = read_network(row.optional("network")),
            .region = read_region(row.optional("region"), table),
            .merchant_region = read_region(row.optional("merchant_region"), table),
            .products = read_each(row.optional("products"), read_code),
            .categories = read_categories(row.optional("categories")),
            .entry_modes = read_each(row.optional("entry_modes"), read_entry_mode),
            .cross_border = border ? std::optional(border.boolean()) : std::nullopt,
            .max_days = read_days(row.optional("max_days")),
            .currency = row.optional("currency").currency(),
            .bps = row.optional("bps").integer(0, domain::whole_bps),
            .fixed = units("fixed"),
            .minimum = units("minimum"),
            .maximum = units("maximum")};
  if (rate.trades.empty()) rate.trades = {Trade::purchase, Trade::refund};
  if (rate.currency == base::Currency::none && rate.fixed + rate.minimum + rate.maximum != 0) {
    row.optional("currency").refuse("is needed with a fixed part or a bound", "REQUIRED");
  }
  if (rate.maximum != 0 && rate.maximum < rate.minimum) {
    row.optional("maximum").refuse("must not be below the minimum");
  }
  return rate;
}

template <class T>
JsonArray names_json(const std::vector<T>& values) {
  JsonArray names;
  for (const T value : values) names.emplace_back(name_of(value));
  return names;
}

JsonObject rate_json(const RateTable& table, const Rate& rate) {
  const auto region = [&](domain::RegionNumber number) {
    return number != 0 ? Json(table.regions.at(number - 1U)) : Json();
  };
  JsonArray products;
  for (const domain::Product& product : rate.products) products.push_back(code_json(product));
  return {
      {"designator", rate.designator.view()},
      {"operations", names_json(rate.trades)},
      {"network", rate.network != clearing::Network::none ? Json(name_of(rate.network)) : Json()},
      {"region", region(rate.region)},
      {"merchant_region", region(rate.merchant_region)},
      {"products", std::move(products)},
      {"categories", categories_json(rate.categories)},
      {"entry_modes", names_json(rate.entry_modes)},
      {"cross_border", rate.cross_border ? Json(*rate.cross_border) : Json()},
      {"max_days", rate.max_days ? Json(*rate.max_days) : Json()},
      {"currency", Context::show(rate.currency)},
      {"bps", rate.bps},
      {"fixed", rate.fixed},
      {"minimum", rate.minimum},
      {"maximum", rate.maximum}};
}

JsonObject rate_table_head(const Context& context, const RateTable& table) {
  return {{"id", context.show(table.id)},
          {"name", table.name},
          {"effective_from", base::format_date(table.effective_from)},
          {"rate_count", table.rates.size()},
          {"created_at", Context::show(table.created)}};
}

JsonArray regions_json(const RateTable& table) {
  JsonArray regions;
  for (const std::string& name : table.regions) {
    regions.push_back(JsonObject{{"id", name}, {"countries", JsonArray()}});
  }
  for (std::size_t number = 0; number < table.region_by_country.size(); ++number) {
    const domain::RegionNumber region = table.region_by_country[number];
    if (region == 0) continue;
    JsonArray& countries = regions.at(region - 1U).at("countries").as_array();
    countries.push_back(country_json(static_cast<base::Country>(number)));
  }
  return regions;
}

Command create_rate_table(Call& call) {
  const Field& body = call.body;
  RateTable asked{.name = body.required("name").label(wallets::max_name_bytes),
                  .effective_from = read_day(body.required("effective_from"))};
  read_regions(body.optional("regions"), asked);
  for (const Field& row : body.required("rates").items(RateTable::max_rates)) {
    asked.rates.push_back(read_rate(row, asked));
  }
  return [asked = std::move(asked)](Change& change) -> Outcome {
    domain::Tables& own = *change.services.clearing.interchange;
    const auto id = add_rate_table(own, asked, change.step);
    if (!id) return base::fail(id);
    return created(rate_table_head(change, own.rate_tables.at(*id)));
  };
}

Query list_rate_tables(Call& call) {
  return [paging = Paging(call)](const View& view) {
    Page page(paging);
    const auto from = paging.first<domain::RateTableId>();
    view.stored.each<RateTable>(from, tables::Order::descending, [&](const RateTable& table) {
      return page.offer(table.id.number, [&] { return Json(rate_table_head(view, table)); });
    });
    return page.finish();
  };
}

std::optional<RateTable> table_in_force(const View& view, base::Date day) {
  const auto schedule = view.stored.find<domain::RateSchedule>(0);
  return schedule ? view.stored.find<RateTable>(schedule->on(day)) : std::nullopt;
}

Query get_rates(Call& call) {
  return [day = read_day(call.query.optional("date"))](const View& view) -> Outcome {
    const auto table = table_in_force(view, day);
    if (!table) return not_found("rate table in force", "date");
    JsonArray rates;
    for (const Rate& rate : table->rates) rates.push_back(rate_json(*table, rate));
    JsonObject reply = rate_table_head(view, *table);
    reply["regions"] = regions_json(*table);
    reply["rates"] = std::move(rates);
    return ok(std::move(reply));
  };
}

domain::Sale read_sale(const Field& body) {
  return {
      .amount = {body.required("amount").amount(), body.required("currency").currency()},
      .trade = read_trade(body.optional("operation")),
      .network = read_network(body.optional("network")),
      .home_country = read_country(body.optional("home_country")),
      .merchant_country = read_country(body.optional("merchant_country")),
      .product = read_code(body.optional("product")),
      .category = static_cast<std::uint16_t>(body.optional("merchant_category").integer(0, 9999)),
      .entry_mode = read_entry_mode(body.optional("entry_mode")),
      .days = read_days(body.optional("days"))};
}

Query quote_interchange(Call& call) {
  return [asked = read_sale(call.body), slug = call.body.optional("program_id").slug(),
          day = read_day(call.body.optional("date"))](const View& view) -> Outcome {
    domain::Sale sale = asked;
    if (!slug.empty()) {
      const auto named = find_program(view, slug);
      if (!named) return not_found("program", "program_id");
      if (sale.home_country == base::Country::none) sale.home_country = named->profile.home_country;
      if (sale.product.empty()) sale.product = named->profile.product;
    }
    const auto table = table_in_force(view, day);
    if (!table) return not_found("rate table in force", "date");
    const auto quote = table->quote(sale);
    return ok({{"rate_table_id", view.show(table->id)},
               {"amount", sale.amount.minor_units},
               {"currency", Context::show(sale.amount.currency)},
               {"row", quote ? Json(quote->row) : Json()},
               {"rate", quote ? Json(rate_json(*table, table->rates[quote->row])) : Json()},
               {"interchange", quote ? Json(quote->fee) : Json()}});
  };
}

Outcome show_profile(const NamedProgram& named) {
  return ok({{"program_id", named.program.slug.view()},
             {"product", code_json(named.profile.product)},
             {"home_country", country_json(named.profile.home_country)}});
}

Command put_profile(Call& call) {
  return [slug = call.path(), product = read_code(call.body.optional("product")),
          country = read_country(call.body.required("home_country"))](Change& change) -> Outcome {
    auto named = find_program(change, slug);
    if (!named) return not_found("program");
    named->profile.product = product;
    named->profile.home_country = country;
    change.step.put(change.services.clearing.interchange->programs, named->profile);
    return show_profile(*named);
  };
}

Query get_profile(Call& call) {
  return [slug = call.path()](const View& view) -> Outcome {
    const auto named = find_program(view, slug);
    if (!named) return not_found("program");
    return show_profile(*named);
  };
}

}  // namespace

void add_rate_routes(Router& router) {
  router.command("POST", "/v1/interchange/rate-tables", Permission::manage_funds, create_rate_table)
      .max_body_bytes = max_rate_table_bytes;
  router.query("GET", "/v1/interchange/rate-tables", Permission::read_books, list_rate_tables);
  router.query("GET", "/v1/interchange/rates", Permission::read_books, get_rates);
  router.query("POST", "/v1/interchange/quotes", Permission::read_books, quote_interchange);
  router.command("PUT", "/v1/programs/{id}/interchange", Permission::manage_programs, put_profile);
  router.query("GET", "/v1/programs/{id}/interchange", Permission::read, get_profile);
}

}  // namespace admin_api::interchange
