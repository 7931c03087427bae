#include <future>

#include "tests/admin-api/back_office.hpp"

namespace admin_api {
namespace {

class Approvals : public BackOffice {
 protected:
  std::string ask(std::int64_t amount) {
    return post_keyed(maker, "/v1/manual-postings", adjustment(wallet, amount))["/id"];
  }
  Answer act(std::string_view token, const std::string& id, const std::string& verb,
             std::string_view body = {}) {
    return send(token, "POST", "/v1/approvals/" + id + "/" + verb, body);
  }

  const std::string maker = make_token("finance");
  const std::string checker = make_token("finance");
};

TEST_F(Approvals, ShowWhatWillHappenAndThenDoItOnce) {
  const Answer asked = post_keyed(maker, "/v1/manual-postings", adjustment(wallet, 250), "k");
  ASSERT_EQ(asked.status, 202);
  EXPECT_THAT(asked.each("amount", "/effect/postings/0/lines"),
              testing::UnorderedElementsAre("-250", "250"));
  EXPECT_EQ(posted(), "10000");
  EXPECT_EQ(post_keyed(maker, "/v1/manual-postings", adjustment(wallet, 250), "k").body,
            asked.body);
  const std::string id = asked["/id"];
  EXPECT_EQ(act(maker, id, "approve").refusal(), "403 :SAME_OPERATOR");
  EXPECT_EQ(act(make_token("admin"), id, "approve").status, 404);
  EXPECT_EQ(act(make_token("finance", "default"), id, "approve").status, 404);

  adjust(wallet, 1);  // It takes the previewed ids, opens the account, and moves the balance.
  restart();
  EXPECT_THAT(send(checker, "GET", "/v1/approvals?status=pending").each("id"),
              testing::ElementsAre(id));
  auto rival = std::async(std::launch::async, [&] { return act(owner, id, "approve").status; });
  const int status = act(checker, id, "approve").status;
  EXPECT_THAT((std::array{status, rival.get()}), testing::UnorderedElementsAre(200, 409));
  EXPECT_EQ(posted(), "10251");

  const Answer trail = get("/v1/audit?action=POST+/v1/manual-postings");
  EXPECT_THAT(trail.each("outcome"), testing::ElementsAre("done", "done", "requested"));
  EXPECT_THAT(trail.each("alone"), testing::ElementsAre("false", "true", "false"));
  const Answer done = get("/v1/approvals/" + id);
  EXPECT_EQ(trail["/data/0/token_id"], done["/requested_by"]);
  EXPECT_EQ(trail["/data/0/approved_by"], done["/decided_by"]);
  EXPECT_EQ(trail["/data/0/target_id"], done["/effect/reply/id"]);
}

TEST_F(Approvals, ARetriedApprovalGetsItsFirstReply) {
  const std::string target = "/v1/approvals/" + ask(5) + "/approve";
  const Answer first = post_keyed(checker, target, {}, "k");
  EXPECT_EQ(first["/status"], "approved");
  EXPECT_EQ(post_keyed(checker, target, {}, "k").body, first.body);
  EXPECT_EQ(posted(), "10005");
}

TEST_F(Approvals, RefuseWhatBreaksARuleOrWouldNowDoSomethingElse) {
  const std::string debit = ask(-10'000);
  adjust(wallet, -10'300);
  EXPECT_EQ(act(checker, debit, "approve").refusal(), "422 amount:INSUFFICIENT_FUNDS");
  const std::string write_off =
      post_keyed(maker, "/v1/wallets/" + wallet + "/write-off", {{"reason", "gone away"}})["/id"];
  adjust(wallet, -1);
  EXPECT_EQ(act(checker, write_off, "approve").refusal(), "409 id:EFFECT_CHANGED");
  EXPECT_EQ(posted(), "-301");
  adjust(wallet, 1);
  EXPECT_EQ(act(checker, write_off, "approve").status, 200);
  EXPECT_EQ(posted(), "0");
}

TEST_F(Approvals, EndByRejectionWithdrawalRevocationOrAge) {
  const Texts ids{ask(1), ask(2), ask(3), ask(4)};
  EXPECT_EQ(act(checker, ids[0], "reject").refusal(), "422 reason:REQUIRED");
  EXPECT_EQ(act(checker, ids[0], "reject", R"({"reason":"no proof"})")["/reason"], "no proof");
  EXPECT_EQ(act(checker, ids[1], "withdraw").status, 403);
  EXPECT_EQ(act(maker, ids[1], "withdraw")["/status"], "withdrawn");
  post("/v1/tokens/" + send(maker, "GET", "/v1/me")["/token/id"] + "/revoke");
  EXPECT_EQ(act(checker, ids[2], "approve").refusal(), "409 id:CONFLICT");
  clock_ahead = std::chrono::days(3);
  for (const std::string& id : ids) {
    EXPECT_EQ(act(checker, id, "approve").refusal(), "409 status:CONFLICT");
  }
  EXPECT_EQ(posted(), "10000");
}

TEST_F(Approvals, CoverAPreparationAndNoTokenThatTheRequesterMade) {
  std::atomic<int> commits = 0;
  router
      .prepared("POST", "/test/slow", Permission::manage_fees,
                [&](Call& /*call*/) -> Preparation {
                  return [&](const View& /*view*/) {
                    return Command([&](Change& change) {
                      change.after_commit = [&] { ++commits; };
                      return ok({});
                    });
                  };
                })
      .needs_second_operator = true;
  start_api();
  const auto made_by = [&](const std::string& token) {
    return send(token, "POST", "/v1/tokens", R"({"name":"n","role":"owner"})")["/secret"];
  };
  const std::string requester = make_token("owner", "default");
  const std::string id = send(requester, "POST", "/test/slow")["/id"];
  EXPECT_EQ(act(made_by(made_by(requester)), id, "approve").refusal(), "403 :SAME_OPERATOR");
  EXPECT_EQ(commits, 0);
  EXPECT_EQ(act(make_token("finance", "default"), id, "approve").status, 200);
  EXPECT_EQ(commits, 1);
}

}  // namespace
}  // namespace admin_api
