#include "admin-api/documents.hpp"
#include "admin-api/routes/routes.hpp"

namespace admin_api {
namespace {

/// Nothing inline, and nothing from elsewhere. Uploaded pictures are shown from memory.
constexpr std::string_view console_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

std::string console_media_type(std::string_view name) {
  if (name.ends_with(".svg")) return "image/svg+xml";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".js") ? "text/javascript; charset=utf-8" : "text/html; charset=utf-8";
}

Response get_console_file(Call& call) {
  const std::vector<std::string>& path = call.request.path;
  const std::string name = path.size() > 1 && !path[1].empty() ? path[1] : "index.html";
  const auto files = console_files();
  const auto file = std::ranges::find(files, name, &base::EmbeddedFile::name);
  if (file == files.end()) return to_response(not_found("file", "name").value());
  return {.headers = {{"Content-Security-Policy", std::string(console_policy)},
                      {"X-Content-Type-Options", "nosniff"},
                      {"Referrer-Policy", "no-referrer"}},
          .content_type = console_media_type(name),
          .body = std::string(file->content)};
}

}  // namespace

void add_console_routes(Router& router) {
  router.at_once("/console", Permission::anyone, get_console_file);
  router.at_once("/console/{name}", Permission::anyone, get_console_file);
}

}  // namespace admin_api
