#include <boost/json/serialize.hpp>
#include <ranges>

#include "tests/admin-api/every_route.hpp"

namespace admin_api {
namespace {

using testing::AnyOf;
using testing::IsEmpty;

/// As docs/api.md has it. A tenant's token has a permission only where "tenant" is listed, and an
/// account that is not active only where "pending" is.
bool holds(const std::string& who, const std::string& permission) {
  static const std::string staff = "owner admin finance support viewer reviewer ";
  static const std::string people = "business vendor customer ";
  static const std::string all =
      staff + people + "key metrics cardholder_app partner agent tenant pending ";
  static const std::map<std::string, std::string> holders{
      {"anyone", all + "nobody"},
      {"any_token", all},
      {"read", staff + "cardholder_app tenant"},
      {"read_books", "owner admin finance viewer tenant"},
      {"read_audit", "owner admin finance tenant"},
      {"read_metrics", staff + "metrics"},
      {"read_links", staff},
      {"watch_links", "owner admin"},
      {"manage_customers", "owner admin support tenant"},
      {"block_cards", "owner admin support cardholder_app tenant"},
      {"register_cards", "owner admin tenant"},
      {"import_data", "owner admin"},
      {"manage_programs", "owner admin tenant"},
      {"manage_tenants", "owner admin"},
      {"manage_tokens", "owner tenant"},
      {"operate", "owner admin"},
      {"manage_keys", "owner admin"},
      {"manage_pins", "owner admin cardholder_app tenant"},
      {"reveal_cards", "owner cardholder_app tenant"},
      {"manage_devices", "owner admin cardholder_app tenant"},
      {"manage_rules", "owner admin tenant"},
      {"move_money", "owner admin cardholder_app tenant"},
      {"manage_products", "owner admin tenant"},
      {"manage_fees", "owner admin finance tenant"},
      {"manage_funds", "owner finance"},
      {"block_wallets", "owner admin finance support tenant"},
      {"act_as_partner", "owner finance partner"},
      {"manage_webhooks", "owner admin tenant business vendor"},
      {"read_customer", staff + people + "key cardholder_app tenant pending"},
      {"read_events", "owner admin finance tenant business vendor key pending"},
      {"pay", people + "owner admin cardholder_app tenant key"},
      {"manage_methods", people + "owner admin cardholder_app tenant"},
      {"upload_files", people + "owner admin cardholder_app tenant pending"},
      {"read_documents", people + "owner admin reviewer tenant pending"},
      {"review", "owner admin reviewer tenant"},
      {"erase_people", "owner admin tenant"},
      {"act_as_agent", "owner agent tenant"},
      {"use_account", people + "key pending"},
      {"apply", people + "pending"},
      {"apply_as_business", "business pending"},
      {"use_phone", "vendor customer"},
      {"manage_api_keys", "business vendor"},
      {"collect", "business vendor key"},
      {"manage_terminals", "owner admin"},
      {"block_terminals", "owner admin support tenant business vendor pending"}};
  return (' ' + holders.at(permission) + ' ').find(' ' + who + ' ') != std::string::npos;
}

class Callers : public EveryRoute {
 protected:
  Callers() {
    webhook_reach.allowed = {test::must(net::AddressRange::parse("127.0.0.1"))};
    start_api();
  }

  Answer transfer(const std::string& token, const std::string& from, const std::string& to) {
    const JsonObject body{{"from", JsonObject{{"wallet_id", from}}},
                          {"to", JsonObject{{"wallet_id", to}}},
                          {"amount", 1},
                          {"currency", "MZN"}};
    return send(token, "POST", "/v1/transfers", serialize(body), {{"Idempotency-Key", "k"}});
  }

  std::string key_of(const Holder& merchant) {
    return send(caller_of(merchant), "POST", "/v1/account/api-keys", R"({"name":"k"})")["/secret"];
  }
};

TEST_F(Callers, EveryRouteAgainstEveryRole) {
  std::map<std::string, std::string> tokens{{"nobody", ""},
                                            {"tenant", make_token("owner", "default")},
                                            {"key", key_of(sign_up(Role::business, true))}};
  for (const char* role : {"owner", "admin", "finance", "support", "viewer", "metrics",
                           "cardholder_app", "reviewer", "agent"}) {
    tokens[role] = make_token(role);
  }
  const std::string atm =
      create("/v1/channels", {{"name", "A"}, {"flow", "atm_cash"}, {"currency", "MZN"}});
  tokens["partner"] =
      post("/v1/tokens",
           fmt::format(R"({{"name":"p","role":"partner","channel_ids":["{}"]}})", atm))["/secret"];
  const std::map<std::string, Holder> accounts{{"business", sign_up(Role::business, true)},
                                               {"vendor", sign_up(Role::vendor, true)},
                                               {"customer", sign_up(Role::customer, true)},
                                               {"pending", sign_up(Role::business, false)}};
  const auto sign_in = [&] {
    for (const auto& [who, holder] : accounts) tokens[who] = caller_of(holder);
  };
  sign_in();
  for (const Operation& operation : described()) {
    for (const auto& [who, token] : tokens) {
      const int status = ask(token, operation, {}, {{"X-Forwarded-For", "192.0.2.1"}}).status;
      const int refusal = token.empty() ? 401 : 403;
      EXPECT_TRUE(holds(who, operation.permission) ? status < 500 && status != 401 && status != 403
                                                   : status == refusal)
          << who << " got " << status << " from " << operation;
    }
    if (operation.path == "/v1/sign-out") sign_in();
  }
}

TEST_F(Callers, AnotherAccountsIdIsAsUnknownAsOneNeverMade) {
  const std::string own = caller_of(sign_up(Role::business, false));
  Ids ids = furnish_merchant(own);
  ids.merge(furnish_takings(own, ids.at("accounts")));
  const issuing::Card card = node->issuer.add_card(test_pan, {1, base::Currency::mzn});
  ids["transfers"] = transfer(owner, show(card.wallet), ids.at("wallets"))["/id"];
  const std::string neighbour = caller_of(sign_up(Role::business, false));
  Ids mixed = ids;
  mixed["customers"] = furnish_merchant(neighbour).at("customers");
  const Texts strangers{neighbour, caller_of(sign_up(Role::vendor, true)),
                        caller_of(sign_up(Role::customer, true)),
                        key_of(sign_up(Role::business, true))};
  // Backwards, so that a row is deleted last.
  const std::set<Operation> operations = described();
  for (const Operation& operation : std::views::reverse(operations)) {
    if (!names_a_private_row(operation) || !holds("business", operation.permission)) continue;
    SCOPED_TRACE(operation);
    for (const std::string& stranger : strangers) {
      const Answer unknown = ask(stranger, operation, {});
      if (stranger == neighbour || unknown.status != 403) {
        EXPECT_EQ(unknown.status, 404);
      }
      EXPECT_EQ(ask(stranger, operation, ids).body, unknown.body);
    }
    if (operation.path.find("{method_id}") != std::string::npos) {
      EXPECT_EQ(ask(neighbour, operation, mixed).status, 404);
    }
    EXPECT_THAT(ask(own, operation, ids).status, AnyOf(200, 201, 202, 400, 409, 422));
  }
}

TEST_F(Callers, AnAccountReachesNoOtherThroughListsOrBodies) {
  const Ids ids = furnish_merchant(caller_of(sign_up(Role::business, false)));
  const std::string token = caller_of(sign_up(Role::vendor, true));
  const Answer own = send(token, "GET", "/v1/account");
  for (const std::string list : {"webhook-endpoints", "account/api-keys"}) {
    EXPECT_THAT(send(token, "GET", "/v1/" + list).each("id"), IsEmpty()) << list;
  }
  EXPECT_THAT(send(token, "GET", "/v1/events").each("type"),
              testing::ElementsAre("onboarding.approved"));
  EXPECT_EQ(upload(token, "bank_proof", ids.at("customers")).refusal(),
            "404 customer_id:NOT_FOUND");
  EXPECT_EQ(transfer(token, ids.at("wallets"), own["/wallet_id"]).refusal(),
            "404 from.wallet_id:NOT_FOUND");
}

}  // namespace
}  // namespace admin_api
