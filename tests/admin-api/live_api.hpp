#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <mutex>

#include "acquiring/schema.hpp"
#include "admin-api/api.hpp"
#include "admin-api/routes/routes.hpp"
#include "admin-api/tables.hpp"
#include "chain/run/runner.hpp"
#include "chain/schema.hpp"
#include "clearing/schema.hpp"
#include "net/http_client.hpp"
#include "onboarding/outside/office.hpp"
#include "onboarding/schema.hpp"
#include "tests/issuing/live_issuer.hpp"
#include "treasury/billing/rows.hpp"
#include "treasury/flows/tables.hpp"
#include "treasury/partner/rows.hpp"
#include "treasury/statements/rows.hpp"

namespace admin_api {

inline constexpr const char* test_pan = "4111111111111111";

using Texts = std::vector<std::string>;

struct Answer {
  int status = 0;
  net::Headers headers;
  std::string body;

  /// The value at a JSON pointer such as "/data/0/id": a string bare, all else as JSON.
  [[nodiscard]] std::string operator[](std::string_view pointer) const;
  /// One member of each item of a list.
  [[nodiscard]] Texts each(std::string_view member, std::string_view list = "/data") const;
  /// Such as "422 name:REQUIRED holds.days:INVALID_VALUE".
  [[nodiscard]] std::string refusal() const;
  [[nodiscard]] std::string header(std::string_view name) const;
};

/// The API on a real store, over real HTTP. When a test ends, each exchange that it had is held
/// against config/openapi/, except those with its own routes under /test/.
class LiveApi : public testing::Test {
 protected:
  struct Node {
    explicit Node(const std::filesystem::path& folder) : issuer(folder) {}

    test::LiveIssuer issuer;
    treasury::PaymentTables payments{issuer.catalog, issuer.wallets};
    treasury::statements::Tables statements{issuer.catalog, payments};
    treasury::FlowTables flows{issuer.catalog, payments};
    treasury::partner::Tables partner{issuer.catalog, issuer.wallets};
    treasury::billing::Tables billing{issuer.catalog};
    std::shared_ptr<clearing::Tables> clearing =
        clearing::open_tables(issuer.catalog, issuer.issuing, payments);
    std::shared_ptr<chain::Tables> chains =
        chain::open_tables(issuer.catalog, issuer.issuing, payments);
    std::shared_ptr<onboarding::Tables> onboarding =
        onboarding::open_tables(issuer.catalog, issuer.hsm, flows);
    std::shared_ptr<acquiring::Tables> acquiring =
        acquiring::open_tables(issuer.catalog, issuer.issuing, *onboarding);
    Tables tables{issuer.catalog};
    std::unique_ptr<chain::Runner> runner;
    std::unique_ptr<onboarding::Office> office;
  };

  LiveApi();
  ~LiveApi() override;
  void TearDown() override;

  void open_store();
  /// Call it again after changing `settings`, `chain_settings`, `router`, `links` or `job_runner`.
  void start_api();
  /// Stops the API and the store, and starts both on the same folder.
  void restart();

  /// Any thread may call these. With an empty token, no Authorization header is sent.
  Answer send(std::string_view token, std::string_view method, std::string_view target,
              std::string_view body = {}, net::Headers headers = {});
  Answer get(std::string_view target) { return send(owner, "GET", target); }
  Answer post(std::string_view target, std::string_view body = {}) {
    return send(owner, "POST", target, body);
  }
  /// Posts as the owner, demands 201 and returns the id.
  std::string create(std::string_view target, const JsonObject& body);
  /// Returns the secret.
  std::string make_token(std::string_view role, std::string_view tenant = {});
  /// One member of every item of a list, by following its cursors.
  Texts walk(const std::string& target, std::string_view member = "id");

  /// Decides a message from the link `processor` with a fresh trace number, and returns its
  /// transaction's id. It sets the message's name, by which another can refer to it.
  std::string decide(std::string_view pan, issuing::Kind kind, issuing::Message& message);
  std::string purchase(std::string_view pan, std::int64_t centavos);

  template <class Tag>
  [[nodiscard]] std::string show(base::Id<Tag> id) const {
    return base::PublicIds(node->issuer.store->deployment()).format(id);
  }

  base::TempFolder folder;
  std::atomic<base::Instant::duration> clock_ahead{};
  std::atomic<bool> serving = true;
  std::atomic<bool> timers_paused = false;
  std::optional<std::uint64_t> reserve_bytes = 0;
  ApiSettings settings{.http = {.listen = {"127.0.0.1", 0}}};
  chain::Settings chain_settings;
  onboarding::Settings onboarding_settings;
  net::Reach webhook_reach;
  Router router = all_routes();
  std::string owner;
  std::unique_ptr<Node> node;
  std::shared_ptr<switching::Switch> links;
  workflow::JobRunner* job_runner = nullptr;
  std::unique_ptr<Api> api;

 private:
  std::uint32_t last_stan_ = 0;
  std::mutex mutex_;
  std::string exchanges_;
};

/// Runs check_replies.py on these lines, and returns whether it accepts them.
[[nodiscard]] bool agrees_with_openapi(std::string_view exchanges);

}  // namespace admin_api
