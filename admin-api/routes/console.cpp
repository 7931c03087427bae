#include <fmt/core.h>

#include "admin-api/documents.hpp"
#include "admin-api/oidc/settings.hpp"
#include "admin-api/routes/routes.hpp"

namespace admin_api {
namespace {

bool offers_oidc(const OidcSettings& oidc) {
  return !oidc.issuer.empty() && !oidc.console_client.empty();
}

/// Nothing inline, and nothing from elsewhere but tokens. Uploaded pictures are shown from memory.
std::string console_policy(const OidcSettings& oidc) {
  const std::string provider =
      offers_oidc(oidc) ? ' ' + oidc.issuer.substr(0, oidc.issuer.find('/', sizeof "https://"))
                        : "";
  return fmt::format(
      "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'{}; "
      "img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
      "require-trusted-types-for 'script'",
      provider);
}

Response get_sign_in_options(Call& call) {
  const OidcSettings& oidc = call.services.oidc;
  const JsonObject provider{{"issuer", oidc.issuer}, {"client_id", oidc.console_client}};
  return to_response(ok({{"oidc", offers_oidc(oidc) ? Json(provider) : Json()}}));
}

std::string console_media_type(std::string_view name) {
  if (name.ends_with(".svg")) return "image/svg+xml";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".js") ? "text/javascript; charset=utf-8" : "text/html; charset=utf-8";
}

Response get_console_file(Call& call) {
  // They are for the page: an OpenID provider sends the browser back with its own.
  for (const auto& parameter : call.request.query) {
    static_cast<void>(call.query.optional(parameter.first));
  }
  const std::vector<std::string>& path = call.request.path;
  const std::string name = path.size() > 1 ? path[1] : "index.html";
  const auto files = console_files();
  const auto file = std::ranges::find(files, name, &base::EmbeddedFile::name);
  if (file == files.end()) return to_response(not_found("file", "name").value());
  return {.headers = {{"Content-Security-Policy", console_policy(call.services.oidc)},
                      {"X-Content-Type-Options", "nosniff"},
                      {"Referrer-Policy", "no-referrer"}},
          .content_type = console_media_type(name),
          .body = std::string(file->content)};
}

}  // namespace

void add_console_routes(Router& router) {
  router.at_once("/v1/sign-in/options", Permission::anyone, get_sign_in_options);
  router.at_once("/console", Permission::anyone, get_console_file);
  router.at_once("/console/{name}", Permission::anyone, get_console_file);
}

}  // namespace admin_api
