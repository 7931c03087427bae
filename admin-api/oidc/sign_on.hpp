#pragma once

#include "admin-api/oidc/verifier.hpp"
#include "admin-api/router.hpp"

namespace admin_api {

/// From an OpenID Connect token to who is calling. Any thread may call it.
class SignOn {
 public:
  SignOn(const OidcSettings& settings, const Services& services)
      : verifier_(settings), services_(services) {}

  /// The request's token, if it is for this to judge. It points into the request.
  [[nodiscard]] std::optional<std::string_view> token_in(const Route& route,
                                                         const Request& request) const;

  /// Never waits, so the caller is good only for `authorize`. Nothing if keys must be fetched.
  [[nodiscard]] std::optional<base::Result<Caller, Refusal>> roles_at_once(std::string_view token);

  /// May wait for the provider and the store. The first time, it makes a business's account, or the
  /// token that stands for a member of staff.
  [[nodiscard]] base::Result<Caller, Refusal> caller_of(std::string_view token);

 private:
  [[nodiscard]] Caller roles_of(const OidcClaims& claims) const;
  [[nodiscard]] base::Result<base::TenantId, Refusal> tenant(const Context& context) const;
  [[nodiscard]] base::Result<Caller, Refusal> business(const hsm::Digest& login) const;
  [[nodiscard]] base::Result<Caller, Refusal> staff(const hsm::Digest& login,
                                                    const OidcClaims& claims);

  OidcVerifier verifier_;
  const Services& services_;
  std::mutex enrolling_;  ///< So that two first calls make one token.
};

}  // namespace admin_api
