#pragma once

#include <boost/json/serialize.hpp>

#include "tests/admin-api/live_api.hpp"

namespace admin_api {

/// A wallet with a card and MZN 100.00, and ways to correct it.
class BackOffice : public LiveApi {
 protected:
  Answer post_keyed(std::string_view token, std::string_view target, const JsonObject& body,
                    std::string key = {}) {
    if (key.empty()) key = std::to_string(++last_key_);
    return send(token, "POST", target, serialize(body), {{"Idempotency-Key", key}});
  }

  /// A manual posting that credits the wallet or, with a negative amount, debits it.
  static JsonObject adjustment(const std::string& wallet, std::int64_t amount,
                               std::string_view reason = "a correction") {
    const JsonObject ours{{"role", "adjustments"}};
    const JsonObject theirs{{"wallet_id", wallet}};
    return {{"from", amount > 0 ? ours : theirs},
            {"to", amount > 0 ? theirs : ours},
            {"amount", std::abs(amount)},
            {"currency", "MZN"},
            {"reason", reason}};
  }

  /// As the owner, and even into overdraft. Returns its time.
  std::string adjust(const std::string& id, std::int64_t amount,
                     std::string_view reason = "a correction") {
    JsonObject body = adjustment(id, amount, reason);
    body["allow_overdraft"] = true;
    return post_keyed(owner, "/v1/manual-postings", body)["/created_at"];
  }

  std::string posted() { return get("/v1/wallets/" + wallet)["/posted"]; }

  const wallets::WalletId wallet_id =
      node->issuer.add_card(test_pan, {10'000, base::Currency::mzn}).wallet;
  const std::string wallet = show(wallet_id);

 private:
  int last_key_ = 0;
};

}  // namespace admin_api
