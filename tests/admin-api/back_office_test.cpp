#include "tests/admin-api/back_office.hpp"

#include "ledger/ledger.hpp"
#include "ledger/past.hpp"
#include "wallets/transfer.hpp"

namespace admin_api {
namespace {

constexpr const char* some_reason = R"({"reason":"a court order"})";

TEST_F(BackOffice, AManualPostingLeavesThePoolAndOtherTenantsAlone) {
  const auto refusal = [&](const char* key, const Json& value) {
    JsonObject body = adjustment(wallet, 1);
    body[key] = value;
    return post_keyed(owner, "/v1/manual-postings", body).refusal();
  };
  create("/v1/tenants", {{"id", "other"}, {"name", "Other"}});
  EXPECT_EQ(refusal("from", JsonObject{{"role", "pool"}}), "422 from:INVALID_VALUE");
  EXPECT_EQ(refusal("from", JsonObject{{"role", "root"}}), "422 to:INVALID_VALUE");
  EXPECT_EQ(refusal("from", JsonObject{}), "422 from:INVALID_VALUE");
  EXPECT_EQ(refusal("tenant_id", "other"), "422 to:INVALID_VALUE");
  EXPECT_EQ(refusal("currency", "USD"), "422 to:INVALID_VALUE");
  EXPECT_EQ(posted(), "10000");
}

TEST_F(BackOffice, BlocksAndClosesWithAReason) {
  const std::string path = "/v1/wallets/" + wallet;
  EXPECT_EQ(post(path + "/block").refusal(), "422 reason:REQUIRED");
  EXPECT_EQ(post(path + "/block", some_reason)["/status"], "blocked");
  EXPECT_EQ(post(path + "/unblock", some_reason)["/status"], "open");
  EXPECT_EQ(get("/v1/audit")["/data/0/reason"], "a court order");
  EXPECT_EQ(post(path + "/close", some_reason).status, 409);
  adjust(wallet, -10'000);
  EXPECT_EQ(post(path + "/close", some_reason)["/status"], "closed");
  EXPECT_EQ(post_keyed(owner, "/v1/manual-postings", adjustment(wallet, 1)).status, 409);

  const std::string customer = "/v1/customers/" + create("/v1/customers", {{"name", "A"}});
  const auto blocked = [&] {
    int count = 0;
    test::must(node->issuer.store->read([&](const tables::Reader& stored) {
      stored.all<wallets::BlockedCustomer>([&](const auto& /*row*/) { ++count; });
    }));
    return count;
  };
  post(customer + "/block", some_reason);
  EXPECT_EQ(blocked(), 1);
  post(customer + "/unblock", some_reason);
  EXPECT_EQ(blocked(), 0);
}

TEST_F(BackOffice, ReleasesAHoldOnceAndKeepsTheReason) {
  issuing::Message message{.amount = {700, base::Currency::mzn},
                           .operation = issuing::Operation::purchase};
  const std::string path =
      "/v1/transactions/" + decide(test_pan, issuing::Kind::authorization, message);
  EXPECT_EQ(get("/v1/wallets/" + wallet)["/held"], "700");
  EXPECT_EQ(post(path + "/release", some_reason)["/released/amount"], "700");
  EXPECT_EQ(get("/v1/wallets/" + wallet)["/held"], "0");
  EXPECT_EQ(get(path)["/events/1/release/reason"], "a court order");
  EXPECT_EQ(post(path + "/release", some_reason).status, 409);
}

TEST_F(BackOffice, ListsOverdraftsSinceTheyLastBegan) {
  const std::string second = create("/v1/wallets", {{"currency", "MZN"}});
  adjust(wallet, -10'001);
  const std::string older = adjust(second, -5);
  adjust(wallet, 1);
  const std::string newer = adjust(wallet, -7);
  adjust(second, -5);
  EXPECT_THAT(walk("/v1/overdrawn-wallets?limit=1", "since"), testing::ElementsAre(older, newer));
  const std::string write_off = "/v1/wallets/" + second + "/write-off";
  EXPECT_EQ(post_keyed(owner, write_off, {{"reason", "r"}})["/amount"], "10");
  EXPECT_EQ(post_keyed(owner, write_off, {{"reason", "r"}}).status, 409);
  EXPECT_THAT(get("/v1/overdrawn-wallets").each("wallet_id"), testing::ElementsAre(wallet));
}

TEST_F(BackOffice, ReadsBalancesAsOfAnyTime) {
  const ledger::AccountId id = wallets::account_of(wallet_id);
  // Each run is longer than a slice of the search, so that each of its three ways has to answer.
  const auto run = [&](bool touches_wallet, int count) {
    base::Instant at;
    test::must(node->issuer.store->run([&](tables::Step& step) {
      ledger::Tables& books = node->issuer.issuing.ledger;
      const auto system = [&](ledger::Role role) {
        return ledger::system_account(
            books, {books.accounts.at(id).tenant, role, base::Currency::mzn}, step);
      };
      const wallets::Order order{wallets::Flow::manual, system(ledger::Role::adjustments),
                                 touches_wallet ? id : system(ledger::Role::write_offs), 1};
      for (int i = 0; i < count; ++i) test::must(make_transfer(node->issuer.wallets, order, step));
      at = step.now();
    }));
    return base::format_instant(at);
  };
  const Texts times{"2001-01-01", run(true, 300), run(false, 300), run(true, 300), run(true, 5)};
  const Texts balances{"0", "10300", "10300", "10600", "10605"};
  const Texts credits{"0", "10300", "10600", "10900", "10905"};
  for (std::size_t i = 0; i < times.size(); ++i) {
    EXPECT_EQ(get("/v1/wallets/" + wallet + "/balance?at=" + times[i])["/posted"], balances[i]);
    const Answer books = get("/v1/trial-balance?at=" + times[i]);
    EXPECT_EQ(books["/balanced"], "true");
    EXPECT_EQ(books["/totals/0/credit"], credits[i]);
  }
  const std::string losses = get("/v1/system-accounts")["/data/0/id"];
  EXPECT_EQ(get("/v1/system-accounts/" + losses + "/balance?at=" + times[1])["/posted"], "0");

  const auto lines = [&](const std::string& target) {
    return std::ranges::count(get(target).body, '\n') - 1;
  };
  run(true, 500);
  EXPECT_EQ(lines("/v1/exports/transfers"), 1405);
  EXPECT_EQ(lines("/v1/wallets/" + wallet + "/statement/export"), 1106);
  const std::string between = "?since=" + times[2] + "&until=" + times[4];
  EXPECT_EQ(lines("/v1/exports/postings" + between), 1200);
  EXPECT_EQ(lines("/v1/wallets/" + wallet + "/statement/export" + between), 300);
}

TEST_F(BackOffice, ExportsOneTenantsRowsWithNoFormula) {
  adjust(wallet, 1'234, "=1+1");
  purchase(test_pan, 50);
  const Answer transfers = get("/v1/exports/transfers");
  EXPECT_EQ(transfers.header("Content-Disposition"), R"(attachment; filename="transfers.csv")");
  EXPECT_THAT(transfers.body, testing::HasSubstr(",MZN,12.34,0.00,0.00,0.00,'=1+1,"));
  EXPECT_THAT(get("/v1/exports/wallets?separator=semicolon").body,
              testing::HasSubstr(";MZN;111,84;0,00;111,84;"));
  EXPECT_THAT(get("/v1/exports/transactions").body,
              testing::HasSubstr(",posted,approved,MZN,0.00,0.50,"));
  create("/v1/tenants", {{"id", "other"}, {"name", "Other"}});
  const std::string stranger = make_token("finance", "other");
  for (const std::string name : {"wallets", "transfers", "transactions", "postings"}) {
    EXPECT_EQ(std::ranges::count(send(stranger, "GET", "/v1/exports/" + name).body, '\n'), 1);
    EXPECT_EQ(send(stranger, "GET", "/v1/exports/" + name + "?tenant_id=default").status, 404);
  }
}

}  // namespace
}  // namespace admin_api
