#include "admin-api/routes/rule_json.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "wallets/wallets.hpp"

namespace admin_api {
namespace {

/// In a list, it stands for a message that leaves the value out.
constexpr std::string_view unknown_value = "unknown";

constexpr std::array<std::pair<std::string_view, std::uint8_t>, 4> trait_names{
    {{"cash", risk::trait::cash},
     {"online", risk::trait::online},
     {"contactless", risk::trait::contactless},
     {"device_token", risk::trait::device_token}}};

template <class Read>
auto read_choice(const Field& field, Read read_item) {
  risk::Choice<decltype(read_item(field))> choice;
  const Field in = field.optional("in");
  const Field not_in = field.optional("not_in");
  choice.negated = static_cast<bool>(not_in);
  if (field && static_cast<bool>(in) == choice.negated)
    field.refuse("must have in or not_in, and not both");
  const Field& list = choice.negated ? not_in : in;
  for (const Field& item : list.items(risk::max_list_items)) {
    choice.items.push_back(read_item(item));
  }
  if (list && choice.items.empty()) list.refuse("must not be empty");
  return choice;
}

template <class Enum>
risk::Bits read_bits(const Field& field, std::initializer_list<Enum> choices) {
  const auto choice =
      read_choice(field, [&](const Field& item) { return item.one_of(choices).value_or(Enum{}); });
  risk::Bits bits{.negated = choice.negated};
  for (const Enum one : choice.items) bits.bits |= 1U << static_cast<unsigned>(one);
  return bits;
}

std::string read_word(const Field& item) { return base::to_lower(base::trim(item.text(40))); }

risk::Categories read_category_range(const Field& item) {
  const std::string word = read_word(item);
  if (word == unknown_value) return {};
  const std::string_view text = word;
  const std::size_t dash = text.find('-');
  const auto first = base::parse_digits(base::trim(text.substr(0, dash)));
  const auto last = dash == std::string_view::npos
                        ? first
                        : base::parse_digits(base::trim(text.substr(dash + 1)));
  if (first && last && *first <= *last && *last <= risk::max_category) {
    return {static_cast<std::uint16_t>(*first), static_cast<std::uint16_t>(*last)};
  }
  item.refuse("must be a merchant category such as 7995, a range such as 3000-3999, or unknown");
  return {};
}

base::Country read_listed_country(const Field& item) {
  const std::string word = read_word(item);
  const auto country = base::parse_country(word);
  if (!country && word != unknown_value) {
    item.refuse("must be an ISO 3166 country, such as MZ, or unknown");
  }
  return country.value_or(base::Country::none);
}

risk::MerchantId read_merchant_id(const Field& item) {
  const std::string id = item.text(risk::MerchantId::capacity);
  if (base::trim(id).empty()) item.refuse("must not be blank");
  return base::trim(id);
}

risk::Filter read_rule_filter(const Field& when) {
  using issuing::EntryMode;
  using issuing::Operation;
  const auto currency = [](const Field& item) { return item.currency(); };
  risk::Filter filter{
      .operations =
          read_bits(when.optional("operations"),
                    {Operation::purchase, Operation::cash, Operation::cashback,
                     Operation::quasi_cash, Operation::funding, Operation::balance_inquiry}),
      .entry_modes = read_bits(
          when.optional("entry_modes"),
          {EntryMode::unknown, EntryMode::manual, EntryMode::stripe, EntryMode::chip,
           EntryMode::contactless, EntryMode::fallback, EntryMode::ecommerce, EntryMode::on_file}),
      .categories = read_choice(when.optional("categories"), read_category_range),
      .countries = read_choice(when.optional("countries"), read_listed_country),
      .currencies = read_choice(when.optional("currencies"), currency),
      .wallet_currencies = read_choice(when.optional("wallet_currencies"), currency),
      .merchants = read_choice(when.optional("merchants"), read_merchant_id)};
  for (const auto& [name, bit] : trait_names) {
    if (const Field given = when.optional(name)) {
      (given.boolean() ? filter.with : filter.without) |= bit;
    }
  }
  return filter;
}

base::Money read_limit(const Field& money) {
  return {money.required("amount").amount(), money.required("currency").currency()};
}

risk::Window read_window(const Field& field) {
  const auto window = risk::parse_window(field.text(40));
  if (field && !window) {
    field.refuse(
        "must be day, week, month, year, or a length such as 90s, 10m, 24h or 7d up to 366d");
  }
  return window.value_or(risk::Window{});
}

template <class T, class Show>
void show_choice(JsonObject& json, std::string_view name, const risk::Choice<T>& choice,
                 Show show_item) {
  if (choice.items.empty()) return;
  JsonArray items;
  for (const T& item : choice.items) items.emplace_back(std::string(show_item(item)));
  json[name].emplace_object()[choice.negated ? "not_in" : "in"] = std::move(items);
}

template <class Enum>
void show_bits(JsonObject& json, std::string_view name, risk::Bits bits) {
  risk::Choice<Enum> choice{.negated = bits.negated};
  for (unsigned number = 0; number < 32; ++number) {
    if ((bits.bits >> number & 1U) != 0) choice.items.push_back(static_cast<Enum>(number));
  }
  show_choice(json, name, choice, [](Enum one) { return name_of(one); });
}

std::string category_range_text(risk::Categories range) {
  if (range.last == 0) return std::string(unknown_value);
  return range.first == range.last ? fmt::format("{:04}", range.first)
                                   : fmt::format("{:04}-{:04}", range.first, range.last);
}

JsonObject rule_filter_json(const risk::Filter& filter) {
  JsonObject json;
  for (const auto& [name, bit] : trait_names) {
    if (((filter.with | filter.without) & bit) != 0) json[name] = (filter.with & bit) != 0;
  }
  show_bits<issuing::Operation>(json, "operations", filter.operations);
  show_bits<issuing::EntryMode>(json, "entry_modes", filter.entry_modes);
  show_choice(json, "categories", filter.categories, category_range_text);
  show_choice(json, "countries", filter.countries, [](base::Country country) {
    return country == base::Country::none ? std::string(unknown_value) : country_code(country);
  });
  show_choice(json, "currencies", filter.currencies, base::currency_code);
  show_choice(json, "wallet_currencies", filter.wallet_currencies, base::currency_code);
  show_choice(json, "merchants", filter.merchants, std::mem_fn(&risk::MerchantId::view));
  return json;
}

Json scope_id_json(const Context& context, const risk::Rule& rule, std::string_view program_slug) {
  switch (rule.scope.level) {
    case risk::Level::program: return Context::show(program_slug);
    case risk::Level::customer: return context.show(wallets::CustomerId{rule.scope.number});
    case risk::Level::card: return context.show(issuing::CardId{rule.scope.number});
    case risk::Level::tenant: break;
  }
  return context.show(rule.tenant);
}

std::string scope_field(risk::Level level) { return fmt::format("{}_id", name_of(level)); }

}  // namespace

NamedScope::NamedScope(const Field& object, bool or_tenant) {
  using enum risk::Level;
  for (const risk::Level level : {tenant, program, customer, card}) {
    if (level == tenant && !or_tenant) continue;
    const Field id = object.optional(scope_field(level));
    if (!id) continue;
    if (level_) id.refuse("cannot be given together with " + scope_field(*level_));
    level_ = level;
    if (level == tenant || level == program) slug_ = id.slug();
    if (level == customer) number_ = id.id<wallets::CustomerId>().number;
    if (level == card) number_ = id.id<issuing::CardId>().number;
  }
}

base::Result<risk::Rule, Refusal> NamedScope::find(const View& view,
                                                   std::string_view prefix) const {
  const risk::Level level = level_.value_or(risk::Level::tenant);
  const auto of = [&](const auto& row) -> base::Result<risk::Rule, Refusal> {
    if (!row) return not_found(name_of(level), std::string(prefix) + scope_field(level));
    return risk::Rule{.tenant = tenant_of(*row), .scope = {level, row->id.number}};
  };
  switch (level) {
    case risk::Level::card: return of(view.find<issuing::CardProfile>({number_}));
    case risk::Level::customer: return of(view.find<wallets::Customer>({number_}));
    case risk::Level::program: {
      const auto named = view.stored.find<issuing::ProgramBySlug>(std::string_view(slug_));
      return of(view.find<issuing::Program>(named ? named->program : issuing::ProgramId{}));
    }
    case risk::Level::tenant: break;
  }
  return of(view.find<wallets::Tenant>(view.tenant(slug_).value_or(base::TenantId{})));
}

RulePatch::RulePatch(const Field& body)
    : name_(body.optional("name").label(wallets::max_name_bytes)) {
  using enum risk::Kind;
  using risk::Mode;
  using risk::Per;
  mode_ = body.optional("mode").one_of({Mode::active, Mode::shadow, Mode::off});
  kind_ = body.optional("kind").one_of(
      {block, amount_limit, velocity, pin_above, pin_after_taps, card_testing, two_countries});
  if (const Field when = body.optional("when")) filter_ = read_rule_filter(when);
  test_ = {
      .max_amount = read_limit(body.optional("max_amount")),
      .max_count =
          static_cast<std::uint32_t>(body.optional("max_count").integer(1, risk::max_count_limit)),
      .small_amount = read_limit(body.optional("small_amount")),
      .window = read_window(body.optional("window")),
      .per =
          body.optional("per").one_of({Per::card, Per::customer, Per::merchant}).value_or(Per{})};
}

risk::Rule RulePatch::over(risk::Rule rule) const {
  if (!name_.empty()) rule.name = name_;
  if (mode_) rule.mode = *mode_;
  if (filter_) rule.filter = *filter_;
  if (kind_) rule.test = {*kind_};
  const auto take = [&]<class T>(T risk::Test::* part) {
    if (test_.*part != T{}) rule.test.*part = test_.*part;
  };
  take(&risk::Test::max_amount);
  take(&risk::Test::max_count);
  take(&risk::Test::small_amount);
  take(&risk::Test::window);
  take(&risk::Test::per);
  return rule;
}

JsonObject rule_json(const Context& context, const risk::Rule& rule,
                     std::string_view program_slug) {
  const risk::Test& test = rule.test;
  JsonObject json{{"id", context.show(rule.id)}, {"tenant_id", context.show(rule.tenant)}};
  json["scope"].emplace_object()[scope_field(rule.scope.level)] =
      scope_id_json(context, rule, program_slug);
  json["name"] = rule.name;
  json["mode"] = name_of(rule.mode);
  json["kind"] = name_of(test.kind);
  json["when"] = rule_filter_json(rule.filter);
  if (test.max_amount != base::Money{}) json["max_amount"] = Context::show(test.max_amount);
  if (test.max_count != 0) json["max_count"] = test.max_count;
  if (test.small_amount != base::Money{}) json["small_amount"] = Context::show(test.small_amount);
  if (test.window != risk::Window{}) json["window"] = risk::format_window(test.window);
  if (test.counts()) json["per"] = name_of(test.per);
  json["version"] = rule.revision.number;
  json["created_at"] = Context::show(rule.created);
  json["updated_at"] = Context::show(rule.updated);
  json["deleted"] = rule.deleted;
  return json;
}

JsonObject rule_json(const View& view, const risk::Rule& rule) {
  if (rule.scope.level != risk::Level::program) return rule_json(view, rule, {});
  return rule_json(view, rule, view.stored.at<issuing::Program>({rule.scope.number}).slug.view());
}

JsonObject request_json(const Context& context, const issuing::CardEvent& event) {
  return {{"event_id", context.show(event.id)},
          {"transaction_id", context.show(event.transaction())},
          {"card_id", context.show(event.card)},
          {"at", Context::show(event.at)},
          {"type", name_of(event.type)},
          {"requested", Context::show(event.message.amount)},
          {"reason", text_of(event.answer.reason).name}};
}

}  // namespace admin_api
