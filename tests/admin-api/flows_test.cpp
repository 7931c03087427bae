#include <boost/json/serialize.hpp>
#include <future>

#include "tests/admin-api/live_api.hpp"
#include "treasury/flows/chores.hpp"
#include "wallets/friendly_id.hpp"

namespace admin_api {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class MoneyInAndOut : public LiveApi {
 protected:
  using Flow = wallets::Flow;

  struct Shop {
    base::TenantId tenant;
    wallets::WalletId wallet;
    wallets::WalletId source;
    wallets::WalletId destination;
  };

  static JsonObject account(std::string_view nib, std::string_view holder = "Holder") {
    return {{"holder", holder}, {"iban", nib}};
  }

  /// A tenant whose one customer has MZN 100.00, with a source of MZN 5,000.00.
  Shop open_shop(const std::string& slug, std::string_view nib) {
    create("/v1/tenants", {{"id", slug}, {"name", slug}});
    Shop made;
    test::must(node->issuer.store->run([&](tables::Step& step) {
      made.tenant = wallets::find_tenant(node->issuer.wallets, slug)->id;
      const auto open = [&](ledger::Role role, std::int64_t balance) {
        const wallets::NewWallet asked{.tenant = made.tenant,
                                       .currency = base::Currency::mzn,
                                       .opening_balance = balance,
                                       .role = role,
                                       .name = balance == 0 ? "n" : ""};
        return wallets::open_wallet(node->issuer.wallets, asked, step).value();
      };
      made.wallet = open(ledger::Role::wallet, 10'000);
      made.source = open(ledger::Role::source, 0);
      made.destination = open(ledger::Role::destination, 0);
    }));
    const JsonObject pool{
        {"currency", "MZN"},
        {"account", account(nib)},
        {"card_float", JsonObject{{"target", 0}, {"account", account(other_nib)}}}};
    EXPECT_EQ(send(owner, "PUT", "/v1/tenants/" + slug + "/pools", serialize(pool)).status, 200);
    EXPECT_EQ(
        act("/v1/allocations", {{"wallet_id", show(made.source)}, {"amount", 500'000}}).status,
        201);
    return made;
  }

  std::string channel(const Shop& of, Flow flow) {
    wallets::Channel row{.tenant = of.tenant,
                         .name = "c",
                         .flow = flow,
                         .currency = base::Currency::mzn,
                         .enabled = true,
                         .partner = {"Partner", "MZ59000899999990000000484"}};
    (is_top_up(flow) ? row.source : row.destination) = is_top_up(flow) ? of.source : of.destination;
    return show(test::must(node->issuer.store->attempt(
        [&](tables::Step& step) { return put_channel(node->issuer.wallets, row, step); })));
  }

  Answer keyed(const std::string& target, std::string_view body, std::string_view token = {}) {
    return send(token.empty() ? owner : token, "POST", target, body,
                {{"Idempotency-Key", std::to_string(++last_key)}});
  }
  Answer act(const std::string& target, const JsonObject& body = {}, std::string_view token = {}) {
    return keyed(target, serialize(body), token);
  }

  /// As the pool's statement and the timers would.
  void clear(const std::string& reference) {
    store::Store& store = *node->issuer.store;
    test::must(store.attempt([&](tables::Step& step) {
      return receive_credit(node->payments, find_credit(node->payments, reference, step)->id, step);
    }));
    std::vector<treasury::Chore> due;
    do {
      test::must(store.read([&](const auto& stored) { due = treasury::find_chores(stored, {}); }));
      for (const auto& chore : due) {
        test::must(store.run([&](tables::Step& step) { do_chore(node->flows, chore, step); }));
      }
    } while (!due.empty());
  }

  std::string available(const Shop& of) {
    return get("/v1/wallets/" + show(of.wallet))["/available"];
  }
  static std::string friendly(const Shop& of) {
    return wallets::format_friendly_id(wallets::wallet_letter, of.wallet.number);
  }

  static constexpr const char* other_nib = "0003 9999 99900000003 83";
  std::atomic<int> last_key{0};
  const Shop shop = open_shop("one", "000199999990000000168");
};

TEST_F(MoneyInAndOut, APoolsAccountIsCheckedAndItsOwn) {
  EXPECT_EQ(get("/v1/tenants/one/pools")["/data/0/account/iban"], "MZ59000199999990000000168");
  const auto put = [&](std::string_view nib) {
    const JsonObject pool{{"currency", "MZN"}, {"account", account(nib)}};
    return send(owner, "PUT", "/v1/tenants/default/pools", serialize(pool)).refusal();
  };
  EXPECT_EQ(put("000199999990000000169"), "422 account.iban:INVALID_FORMAT");
  EXPECT_EQ(put("mz59 000199999990000000168"), "409 account.iban:CONFLICT");
  EXPECT_EQ(act("/v1/tenants/one/card-float", {{"currency", "MZN"}})["/payment"], "null");

  JsonObject back{{"wallet_id", show(shop.source)}, {"direction", "to_root"}, {"amount", 500'001}};
  EXPECT_EQ(act("/v1/allocations", back).refusal(), "422 amount:INSUFFICIENT_FUNDS");
  back["amount"] = 500'000;
  EXPECT_EQ(act("/v1/allocations", back).status, 201);
}

TEST_F(MoneyInAndOut, ARetailersFileIsSharedAmongTenants) {
  const Shop two = open_shop("two", "000299999990000000227");
  channel(shop, Flow::retail_cash_in);
  channel(two, Flow::retail_cash_in);
  const std::string upload = "/v1/funding-batches/csv?flow=retail_cash_in&currency=MZN&reference=r";
  EXPECT_EQ(keyed(upload, "wallet,amount\nW1,5\n").refusal(), "422 line 2:INVALID_VALUE");
  const std::string csv = fmt::format(
      "\xEF\xBB\xBFWallet;Amount\r\n{0};1.250,50\r\nw "
      "{1};20,00\r\n{0};9.000,00\r\n{0};8.000,00\r\n\r\n",
      friendly(shop), friendly(two).substr(1));
  EXPECT_EQ(keyed(upload + "&total=1", csv).refusal(), "422 total:INVALID_VALUE");
  const Answer batch = act("/v1/funding-batches/" + keyed(upload, csv)["/id"] + "/allocate");
  EXPECT_THAT(batch.each("amount", "/shares"), ElementsAre("1825050", "2000"));
  EXPECT_THAT(get("/v1/expected-credits?tenant_id=two").each("amount"), ElementsAre("2000"));

  clear(batch["/shares/0/credit_reference"]);
  EXPECT_EQ(available(shop), "135050");
  EXPECT_EQ(available(two), "10000");
  EXPECT_EQ(get("/v1/funding-batches")["/data/0/shares/0/lines_cleared"], "3");
  EXPECT_THAT(send(make_token("viewer", "two"), "GET", "/v1/top-ups?batch_id=" + batch["/id"])
                  .each("status"),
              ElementsAre("uncleared"));

  const Texts waiting = get("/v1/top-ups?status=waiting&tenant_id=one").each("id");
  ASSERT_EQ(waiting.size(), 2);
  const std::string first = "/v1/top-ups/" + waiting[1];
  EXPECT_EQ(act(first + "/retry").refusal(), "422 :INSUFFICIENT_FUNDS");
  act("/v1/allocations", {{"wallet_id", show(shop.source)}, {"amount", 900'000}});
  EXPECT_EQ(act(first + "/assign", {{"wallet_id", show(two.wallet)}}).status, 404);
  EXPECT_EQ(act(first + "/assign", {{"wallet_id", show(shop.wallet)}})["/status"], "credited");
  EXPECT_EQ(
      act("/v1/top-ups/" + waiting[0] + "/return", {{"creditor", account(other_nib)}})["/status"],
      "returned");
  EXPECT_THAT(get("/v1/bank-payments?status=waiting").each("amount"), ElementsAre("800000"));
}

TEST_F(MoneyInAndOut, CardFundingWaitsForTheAcquirersSettlement) {
  const std::string cards = channel(shop, Flow::card_funding);
  JsonObject paid{
      {"channel_id", cards}, {"wallet_id", show(shop.wallet)}, {"amount", 700}, {"reference", "a"}};
  EXPECT_EQ(act("/v1/top-ups", paid).status, 201);
  EXPECT_EQ(act("/v1/top-ups", paid).status, 200);
  paid["reference"] = "b";
  EXPECT_EQ(act("/v1/top-ups/" + act("/v1/top-ups", paid)["/id"] + "/cancel",
                {{"cause", "void"}})["/status"],
            "cancelled");
  const auto settle = [&](const char* reference) {
    return act("/v1/funding-batches",
               {{"flow", "card_funding"},
                {"currency", "MZN"},
                {"reference", "s"},
                {"channel_id", cards},
                {"lines", JsonArray(1, JsonObject{{"reference", reference}})}});
  };
  EXPECT_EQ(settle("b").refusal(), "409 lines[0]:CONFLICT");
  const Answer batch = settle("a");
  EXPECT_EQ(available(shop), "10000");
  clear(batch["/shares/0/credit_reference"]);
  EXPECT_EQ(available(shop), "10700");
}

TEST_F(MoneyInAndOut, ACodeIsShownOnceAndRedeemedOnceWhateverTheRace) {
  const std::string atm = channel(shop, Flow::atm_cash);
  const std::string app = make_token("cardholder_app", "one");
  const std::string asked = serialize(
      JsonObject{{"flow", "atm_cash"}, {"wallet_id", show(shop.wallet)}, {"amount", 3000}});
  EXPECT_EQ(send(app, "POST", "/v1/cash-tokens", asked).status, 400);
  const auto ask = [&] {
    return send(app, "POST", "/v1/cash-tokens", asked, {{"Idempotency-Key", "k"}});
  };
  JsonObject redemption{
      {"channel_id", atm}, {"code", ask()["/code"]}, {"amount", 3000}, {"terminal", "t"}};
  EXPECT_EQ(ask()["/code"], "null");
  EXPECT_EQ(available(shop), "7000");
  EXPECT_EQ(act("/v1/cash-tokens/redeem", redemption, app).status, 403);

  std::array<std::future<int>, 11> racers;
  for (auto& racer : racers) {
    racer = std::async(std::launch::async,
                       [&] { return act("/v1/cash-tokens/redeem", redemption).status; });
  }
  std::map<int, int> statuses;
  for (auto& racer : racers) ++statuses[racer.get()];
  EXPECT_EQ(statuses, (std::map<int, int>{{200, 1}, {404, 10}}));
  EXPECT_EQ(act("/v1/cash-tokens/redeem", redemption).refusal(), "422 terminal:LIMIT_EXCEEDED");

  const Answer second = keyed("/v1/cash-tokens", asked, app);
  EXPECT_EQ(act("/v1/withdrawals/" + second["/id"] + "/confirm").status, 409);
  EXPECT_EQ(act("/v1/withdrawals/" + second["/id"] + "/cancel", {}, app)["/cause"], "cancelled");
  redemption["code"] = second["/code"];
  redemption["terminal"] = "u";
  EXPECT_EQ(act("/v1/cash-tokens/redeem", redemption).refusal(), "404 code:NOT_FOUND");
  EXPECT_EQ(available(shop), "7000");
  EXPECT_THAT(act("/v1/tenants/one/settlements").each("amount", "/payments"), ElementsAre("3000"));
}

TEST_F(MoneyInAndOut, APurchaseIsHeldUntilItsProviderReports) {
  const JsonObject airtime{{"wallet_id", show(shop.wallet)},
                           {"amount", 500},
                           {"product", "airtime"},
                           {"recipient", "+258841234567"}};
  EXPECT_EQ(act("/v1/purchases", airtime).refusal(), "422 channel_id:INVALID_VALUE");
  channel(shop, Flow::value_added);
  EXPECT_EQ(act("/v1/purchases", airtime, make_token("owner", "default")).status, 404);
  const std::string first = "/v1/withdrawals/" + act("/v1/purchases", airtime)["/id"];
  const std::string second = "/v1/withdrawals/" + act("/v1/purchases", airtime)["/id"];
  EXPECT_EQ(available(shop), "9000");
  EXPECT_EQ(act(first + "/cancel").status, 409);
  EXPECT_EQ(act(first + "/confirm", {{"reference", "p1"}})["/status"], "completed");
  EXPECT_EQ(act(first + "/fail", {{"cause", "late"}}).status, 409);
  EXPECT_THAT(get("/v1/withdrawals?status=pending").each("recipient"),
              ElementsAre("+258841234567"));
  EXPECT_EQ(act(second + "/fail", {{"cause", "no such number"}})["/status"], "failed");
  EXPECT_EQ(available(shop), "9500");
}

TEST_F(MoneyInAndOut, PayoutsGoInAFileThatNeverChanges) {
  channel(shop, Flow::bank_payout);
  JsonObject creditor = account(other_nib, "Conceição & <Filhos>");
  JsonObject payout{{"wallet_id", show(shop.wallet)},
                    {"amount", 1205},
                    {"creditor", creditor},
                    {"description", std::string(140, 'x')}};
  const Answer first = act("/v1/payouts", payout);
  creditor["bic"] = "bimomzmx";
  payout["creditor"] = creditor;
  act("/v1/payouts", payout);
  const JsonObject pool{{"tenant_id", "one"}, {"currency", "MZN"}};
  const std::string download =
      "/v1/payment-files/" + act("/v1/payment-files", pool)["/id"] + "/pain001";
  EXPECT_EQ(act("/v1/payment-files", pool).status, 409);
  EXPECT_THAT(get("/v1/payment-files").each("total"), ElementsAre("2410"));

  const std::string xml = get(download).body;
  const std::string payment = "/v1/bank-payments/" + first["/payment_id"];
  const std::string reference = get(payment)["/reference"];
  for (const std::string& part :
       Texts{"<NbOfTxs>2<", "<CtrlSum>24.10<", "<InstdAmt Ccy=\"MZN\">12.05<",
             "<Nm>Conceição &amp; &lt;Filhos&gt;<", "<BIC>BIMOMZMX<",
             "<EndToEndId>" + reference + '<',
             "<Ustrd>" + reference + ' ' + std::string(130, 'x') + '<'}) {
    EXPECT_THAT(xml, HasSubstr(part));
  }
  EXPECT_EQ(act(payment + "/reject", {{"cause", "closed account"}})["/status"], "rejected");
  EXPECT_EQ(get("/v1/withdrawals/" + first["/id"])["/status"], "reversed");
  EXPECT_EQ(available(shop), "8795");
  restart();
  EXPECT_EQ(get(download).body, xml);
}

}  // namespace
}  // namespace admin_api
