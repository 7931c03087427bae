#pragma once

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "issuing/verify_cards.hpp"
#include "tests/admin-api/live_api.hpp"

namespace admin_api {

/// The keys of the published vectors for `test_pan` and for `second_pan`.
inline constexpr const char* first_key = "0123456789ABCDEFFEDCBA9876543210";
inline constexpr const char* second_key = "FEDCBA98765432100123456789ABCDEF";
inline constexpr const char* second_pan = "5555555555554444";

/// The program `default` with keys, and a wallet. Its clock starts on 15 January 2090, so that
/// expiries are known. Each test ends with the cards' part of `verify`.
class CardDesk : public LiveApi {
 protected:
  CardDesk() {
    using namespace std::chrono_literals;
    clock_ahead = std::chrono::sys_days(2090y / 1 / 15) - base::wall_clock();
    node->issuer.add_key("pvk", hsm::KeyUsage::pvk, first_key);
    node->issuer.add_key("cvk", hsm::KeyUsage::cvk, first_key);
    node->issuer.add_key("zone", hsm::KeyUsage::pin, first_key);
    EXPECT_EQ(configure(R"({"pvk":"pvk","cvk":"cvk"})").status, 200);
    customer = create("/v1/customers",
                      {{"name", "Ana"}, {"phone", "+258841234567"}, {"email", "ana@example.com"}});
    wallet = create("/v1/wallets", {{"currency", "MZN"}, {"customer_id", customer}});
  }

  void TearDown() override {
    tables::Findings findings;
    test::must(node->issuer.store->read(
        [&](const tables::Reader& stored) { issuing::verify_cards(stored, findings); }));
    EXPECT_THAT(findings.faults(), testing::IsEmpty());
    LiveApi::TearDown();
  }

  void pass(base::Instant::duration time) { clock_ahead = clock_ahead.load() + time; }

  /// `base`, with the members of `more` over it, less those that are null.
  static std::string merged(JsonObject base, std::string_view more) {
    const Json extra = boost::json::parse(more);
    for (const auto& member : extra.as_object()) {
      base[member.key()] = member.value();
      if (member.value().is_null()) base.erase(member.key());
    }
    return serialize(base);
  }

  Answer configure(std::string_view body) {
    return send(owner, "PATCH", "/v1/programs/default", body);
  }
  void add_range() { EXPECT_EQ(configure(R"({"bin_ranges":[{"prefix":"411111"}]})").status, 200); }

  Answer try_register(std::string_view more) {
    return post("/v1/cards",
                merged({{"pan", test_pan}, {"expiry", "9512"}, {"wallet_id", wallet}}, more));
  }
  Answer try_issue(std::string_view more = "{}") {
    return post("/v1/cards/issue", merged({{"form", "virtual"}, {"wallet_id", wallet}}, more));
  }
  /// Each returns the card's path.
  static std::string path_of(const Answer& card) { return "/v1/cards/" + card["/id"]; }
  std::string registered(std::string_view more = "{}") { return path_of(try_register(more)); }
  std::string issued(std::string_view more = "{}") { return path_of(try_issue(more)); }

  template <tables::Row R>
  R row_of(const std::string& path) {
    const auto id = base::PublicIds(node->issuer.store->deployment())
                        .parse<tables::KeyOf<R>>(path.substr(path.rfind('/') + 1));
    R row;
    test::must(node->issuer.store->read([&](const tables::Reader& stored) {
      row = stored.find<R>(id.value_or(tables::KeyOf<R>{})).value_or(R{});
    }));
    return row;
  }

  /// Whether any stored row has these bytes.
  bool is_stored(std::string_view text) {
    bool found = false;
    test::must(node->issuer.store->read([&](const tables::Reader& stored) {
      for (const tables::AnyTable* table : node->issuer.catalog.tables()) {
        stored.scan(table->spec().number, "", tables::Order::ascending,
                    [&](std::string_view key, std::string_view value) {
                      found = found || key.find(text) != key.npos || value.find(text) != value.npos;
                      return !found;
                    });
      }
    }));
    return found;
  }

  std::string customer;
  std::string wallet;
};

}  // namespace admin_api
