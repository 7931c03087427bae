#include "base/file.hpp"
#include "issuing/import/import.hpp"
#include "tests/admin-api/live_api.hpp"
#include "treasury/statements/import.hpp"

namespace admin_api {
namespace {

class StatementRoutes : public LiveApi {
 protected:
  /// Reopens the store with the jobs' tables.
  StatementRoutes() {
    api.reset();
    node->issuer.store->stop();
    node = std::make_unique<Node>(folder.path());
    test::LiveIssuer& live = node->issuer;
    job_tables_ = std::make_unique<workflow::JobTables>(live.catalog);
    import_tables_ = std::make_unique<issuing::imports::Tables>(live.catalog, live.issuing);
    live.settings.reserve_bytes = 0;
    live.open();
    jobs_ =
        test::must(issuing::imports::start_jobs(*live.store, *job_tables_, *import_tables_,
                                                live.keys(), {statement_job(node->statements)}));
    job_runner = jobs_.get();
    start_api();
    test::must(live.store->attempt([&](tables::Step& step) {
      const treasury::PoolKey pool{wallets::find_tenant(live.wallets, "default")->id,
                                   base::Currency::mzn};
      return put_pool(node->payments, {pool, {"Pool", "MZ59000100000011834194157", ""}}, step);
    }));
  }

  ~StatementRoutes() override {
    api.reset();
    jobs_.reset();
    node->issuer.store->stop();
  }

  Answer act(const std::string& line, const std::string& action, std::string_view body) {
    return send(owner, "POST", "/v1/suspense/" + line + "/" + action, body,
                {{"Idempotency-Key", std::to_string(++keys_)}});
  }

 private:
  std::unique_ptr<workflow::JobTables> job_tables_;
  std::unique_ptr<issuing::imports::Tables> import_tables_;
  std::unique_ptr<workflow::JobRunner> jobs_;
  int keys_ = 0;
};

TEST_F(StatementRoutes, TheSampleIsPostedResolvedAndReconciled) {
  const std::string file =
      test::must(base::read_file(HOLDFAST_SOURCE_DIR "/config/samples/statement.csv", 4096));
  EXPECT_EQ(post("/v1/statements", "nothing").status, 422);
  EXPECT_EQ(post("/v1/statements?dry_run=true", file)["/statement/lines"], "5");
  EXPECT_EQ(get("/v1/statements")["/data"], "[]");
  EXPECT_EQ(post("/v1/statements?tenant_id=default&currency=MZN", file).status, 200);
  EXPECT_EQ(post("/v1/statements", file)["/statement/known"], "5");
  const std::string statement = get("/v1/statements")["/data/0/id"];
  EXPECT_THAT(walk("/v1/statements/" + statement + "/lines?limit=2", "account"),
              testing::ElementsAre("bank_interest", "bank_charges", "null", "null", "null"));

  const Texts open = walk("/v1/suspense?limit=2");
  ASSERT_EQ(open.size(), 3U);
  EXPECT_EQ(act(open[0], "retry", "{}").status, 409);
  EXPECT_EQ(act(open[0], "assign", R"({"account":"migration"})")["/match"], "account");
  EXPECT_EQ(act(open[1], "return", R"({"holder":"A"})").refusal(), "422 iban:REQUIRED");
  EXPECT_EQ(act(open[1], "return", R"({"holder":"A","iban":"DE89370400440532013000"})")["/match"],
            "sent_back");
  EXPECT_THAT(get("/v1/suspense").each("text"), testing::ElementsAre("Depósito w 0000 0013"));

  const Answer report = send(make_token("finance", "default"), "GET", "/v1/reconciliation");
  EXPECT_EQ(report["/pools/0/bank_balance"], "313415");
  EXPECT_EQ(report["/pools/0/agrees"], "true");
  EXPECT_THAT(report.each("amount", "/pools/0/differences"),
              testing::ElementsAre("25000", "150000", "150000", "-12000", "415"));
  EXPECT_EQ(get("/v1/reconciliation?at=2020-01-01")["/pools/0/bank_balance"], "0");
  create("/v1/tenants", {{"id", "other"}, {"name", "Other"}});
  const std::string stranger = make_token("owner", "other");
  EXPECT_EQ(send(stranger, "GET", "/v1/reconciliation")["/pools"], "[]");
  EXPECT_EQ(send(stranger, "GET", "/v1/suspense")["/data"], "[]");
}

}  // namespace
}  // namespace admin_api
