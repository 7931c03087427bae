#include "app/cluster/seeding.hpp"

#include <fmt/core.h>

#include "app/backup.hpp"
#include "app/child.hpp"
#include "base/log.hpp"
#include "net/http_client.hpp"
#include "store/failure.hpp"
#include "store/seed.hpp"

namespace app {
namespace {

/// The peer makes and checks its copy before the first byte.
constexpr std::chrono::hours seed_patience{2};

void remove_outgoing(const std::filesystem::path& folder) {
  std::error_code ignored;
  remove_all(outgoing_seed_in(folder), ignored);
}

}  // namespace

base::Result<std::unique_ptr<SeedServer>> SeedServer::start(
    const store::cluster::Settings& settings, const std::filesystem::path& folder) {
  std::unique_ptr<SeedServer> seeds(new SeedServer(folder));
  const auto handle = [self = seeds.get()](const admin_api::Request& request,
                                           const admin_api::Reply& reply) {
    self->answer(request, reply);
  };
  auto server = admin_api::HttpServer::start({settings.listen, settings.tls}, {.handle = handle});
  if (!server) return base::fail(server);
  seeds->server_ = *std::move(server);
  seeds->url_ = fmt::format("{}://{}/seed", settings.tls ? "https" : "http",
                            net::Endpoint{settings.advertise, seeds->server_->port()}.text());
  remove_outgoing(folder);
  return seeds;
}

SeedServer::~SeedServer() {
  if (server_) server_->stop();
}

void SeedServer::answer(const admin_api::Request& request, const admin_api::Reply& reply) {
  // No page in a browser can send this method to loopback unasked.
  if (request.method != "PUT" || request.target != "/seed") {
    return reply(admin_api::error_response(404, "NOT_FOUND", "", "this port only seeds nodes"));
  }
  if (is_busy_.exchange(true)) {
    return reply(admin_api::error_response(503, "UNAVAILABLE", "", "it is seeding another node"));
  }
  const auto stream = reply.stream({.content_type = "application/octet-stream"}, {.endless = true});
  sender_ = std::jthread([this, stream] {
    const auto sent = send(*stream);
    sent ? stream->finish()
         : base::log::error("cluster: no seed was sent: {}", sent.error().text());
    remove_outgoing(folder_);
    is_busy_ = false;
  });
}

// In another process, since LMDB forbids a second opening of a file in this one.
base::Result<> SeedServer::send(admin_api::ResponseStream& stream) const {
  remove_outgoing(folder_);
  return Child::start({"/proc/self/exe", "backup", outgoing_seed_in(folder_), "--dir", folder_})
      .and_then([&](const auto& backup) { return backup->wait([&] { return stream.is_open(); }); })
      .and_then([&] {
        return store::send_seed(outgoing_seed_in(folder_), [&](std::string_view bytes) {
          return stream.write_blocking(bytes);
        });
      });
}

base::Result<> fetch_seed(const store::cluster::Settings& settings, const std::string& url,
                          const std::filesystem::path& folder, base::FunctionRef<bool()> go_on) {
  auto http = net::HttpClient::create(
      {.tls = settings.tls.value_or(net::TlsSettings()), .is_direct = true});
  if (!http) return base::fail(http);
  std::unique_ptr<store::Seed> seed;
  base::Result<> taken = store::guarded([&] { seed = std::make_unique<store::Seed>(folder); });
  if (!taken) return taken;
  const auto reply =
      http->send({.method = "PUT",
                  .url = url,
                  .timeout = {},
                  .stall_timeout = seed_patience,
                  .on_body = [&](auto bytes) { return (taken = seed->take(bytes)).has_value(); },
                  .on_progress = [&](auto /*sent*/) { return go_on(); }});
  if (!taken) return taken;
  if (!reply || reply->status != 200) {
    return base::fail(base::ErrorCode::unavailable, url,
                      reply ? reply->body : reply.error().message);
  }
  return seed->plant();
}

}  // namespace app
