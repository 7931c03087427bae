#pragma once

#include <map>
#include <set>

#include "tests/admin-api/live_api.hpp"

namespace admin_api {

struct Operation {
  std::string method;
  std::string path;
  std::string permission;

  friend auto operator<=>(const Operation&, const Operation&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Operation& operation) {
    return out << operation.method << ' ' << operation.path << ' ' << operation.permission;
  }
};

/// For tests that call each route of the OpenAPI document as one caller after another.
class EveryRoute : public LiveApi {
 protected:
  /// By the segment that comes before the id in a path.
  using Ids = std::map<std::string, std::string>;

  struct Holder {
    Role role{};
    onboarding::AccountId account;
  };

  std::set<Operation> described();
  static bool names_a_private_row(const Operation& operation);
  /// With the document's example of a body. With no ids, the path names rows that never were.
  Answer ask(const std::string& token, const Operation& operation, const Ids& ids,
             net::Headers headers = {});

  /// Opens an account in the tenant `default`.
  Holder sign_up(Role role, bool is_active);
  /// A fresh token, which an earlier sign-out has not ended.
  std::string caller_of(const Holder& holder);
  /// Has this business apply and be approved, and gives it a row of each kind.
  Ids furnish_merchant(const std::string& business);
  Ids furnish_takings(const std::string& business, const std::string& account);
  Answer upload(const std::string& token, std::string_view kind, std::string_view customer = {});

 private:
  const Json& document();

  Json document_;
  int made_ = 0;
};

}  // namespace admin_api
