#include <boost/json/parse.hpp>
#include <sstream>

#include "tests/admin-api/live_api.hpp"
#include "tests/issuing/import_fixture.hpp"
#include "workflow/submission.hpp"

namespace admin_api {
namespace {

using test::must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class ImportRoutes : public LiveApi {
 protected:
  /// Reopens the store with the imports' tables.
  ImportRoutes() {
    api.reset();
    node->issuer.store->stop();
    node = std::make_unique<Node>(folder.path());
    test::LiveIssuer& live = node->issuer;
    job_tables = std::make_unique<workflow::JobTables>(live.catalog);
    import_tables = std::make_unique<issuing::imports::Tables>(live.catalog, live.issuing);
    live.settings.reserve_bytes = 0;
    live.open();
    jobs =
        must(issuing::imports::start_jobs(*live.store, *job_tables, *import_tables, live.keys()));
    job_runner = jobs.get();
    start_api();
  }

  ~ImportRoutes() override {
    api.reset();
    jobs.reset();
    node->issuer.store->stop();
  }

  /// The lines of one kind, each as an answer of its own.
  static std::vector<Answer> lines_of(const Answer& answer, std::string_view kind) {
    std::vector<Answer> found;
    std::istringstream body(answer.body);
    for (std::string line; std::getline(body, line);) {
      if (boost::json::parse(line).as_object().contains(kind)) found.push_back({.body = line});
    }
    return found;
  }

  std::unique_ptr<workflow::JobTables> job_tables;
  std::unique_ptr<issuing::imports::Tables> import_tables;
  std::unique_ptr<workflow::JobRunner> jobs;
  const std::string two_cards = test::many_cards(2);
};

TEST_F(ImportRoutes, StreamProgressRowsAndASummary) {
  const Answer answer = post("/v1/imports/cards", two_cards);
  EXPECT_EQ(answer.header("Content-Type"), "application/x-ndjson");
  EXPECT_EQ(lines_of(answer, "progress").back()["/progress/done"], "2");
  const std::string wallet = lines_of(answer, "row").at(1)["/row/wallet_id"];
  EXPECT_EQ(get("/v1/wallets/" + wallet)["/posted"], "2");
  const Answer summary = lines_of(answer, "summary").at(0);
  EXPECT_EQ(summary["/summary/status"], "imported");

  const std::string job = summary["/summary/job_id"];
  EXPECT_THAT(get("/v1/jobs").each("id"), ElementsAre(job));
  EXPECT_EQ(get("/v1/jobs/" + job)["/status"], "done");
  EXPECT_EQ(get("/v1/audit")["/data/0/target_id"], job);

  const Answer hold = post("/v1/imports/holds?date_order=dmy&decimal_mark=comma",
                           test::with_pans("pan;amount;currency;stan;authorized_at\n"
                                           "#2;1.000;MZN;7;01/02/2020\n"));
  const std::string transaction = lines_of(hold, "row").at(0)["/row/transaction_id"];
  EXPECT_EQ(get("/v1/transactions/" + transaction)["/status"], "pending");
  EXPECT_EQ(get("/v1/wallets/" + wallet)["/held"], "100000");

  create("/v1/tenants", {{"id", "other"}, {"name", "Other"}});
  const std::string stranger = make_token("owner", "other");
  EXPECT_THAT(send(stranger, "GET", "/v1/jobs").each("id"), IsEmpty());
  EXPECT_EQ(send(stranger, "GET", "/v1/jobs/" + job).status, 404);
}

TEST_F(ImportRoutes, ABadFileEndsInARefusalThatIsAudited) {
  const Answer answer =
      post("/v1/imports/cards", "pan,expiry,currency,balance,holder,Branch\n1,3512,MZN,1,A,x\n");
  EXPECT_EQ(lines_of(answer, "ignored_column").at(0)["/ignored_column/name"], "Branch");
  EXPECT_EQ(lines_of(answer, "fault").at(0)["/fault/line"], "2");
  EXPECT_EQ(lines_of(answer, "summary").at(0)["/summary/status"], "refused");
  EXPECT_EQ(lines_of(answer, "errors").size(), 1U);
  EXPECT_EQ(get("/v1/audit")["/data/0/status"], "422");
  EXPECT_EQ(post("/v1/imports/cards?decimal_mark=dot", two_cards).refusal(),
            "400 decimal_mark:INVALID_VALUE");
}

TEST_F(ImportRoutes, ADryRunMakesNoJobAndRowsCanBeOmitted) {
  const Answer dry = post("/v1/imports/cards?dry_run=true", two_cards);
  EXPECT_EQ(lines_of(dry, "summary").at(0)["/summary/status"], "checked");
  EXPECT_THAT(get("/v1/jobs").each("id"), IsEmpty());
  EXPECT_EQ(lines_of(post("/v1/imports/cards?omit_rows=true", two_cards), "row").size(), 0U);
  EXPECT_EQ(get("/v1/cards").each("id").size(), 2U);
}

TEST_F(ImportRoutes, AnImportThatWaitsSaysSo) {
  auto turn = must(workflow::Submission::take_turn(*jobs, [] { return true; }));
  std::string body;
  const auto take = [&](std::string_view bytes) {
    body += bytes;
    if (body.find("waiting") != std::string::npos) turn.reset();
    return true;
  };
  must(must(net::HttpClient::create())
           .send({.method = "POST",
                  .url = fmt::format("http://127.0.0.1:{}/v1/imports/cards", api->port()),
                  .headers = {{"Authorization", "Bearer " + owner}},
                  .body = two_cards,
                  .on_body = take}));
  EXPECT_THAT(body, HasSubstr(R"("status":"imported")"));
}

}  // namespace
}  // namespace admin_api
