#include "app/sandbox/sandbox.hpp"

#include <fmt/format.h>

#include <thread>

#include "admin-api/http_server.hpp"
#include "admin-api/json_text.hpp"
#include "app/sandbox/bank.hpp"
#include "app/serve.hpp"
#include "base/log.hpp"

namespace app {
namespace {

using Parties = std::vector<std::unique_ptr<sandbox::Party>>;

void steer(const Parties& parties, const admin_api::Request& request,
           const sandbox::Respond& respond) {
  auto body = admin_api::parse_body(request.body);
  if (!body) return respond(tl::unexpected(admin_api::Refusal(400, {body.error()})));
  admin_api::Input input(*std::move(body), admin_api::Input::Source::body, base::PublicIds(0));
  const std::string route = fmt::format("{} /{}", request.method, fmt::join(request.path, "/"));
  for (const auto& party : parties) {
    const sandbox::Action action = party->read(route, input.root());
    if (!action) continue;
    auto faults = input.finish();
    if (faults.empty()) return action(respond);
    return respond(tl::unexpected(admin_api::Refusal(422, std::move(faults))));
  }
  respond(admin_api::not_found("route", ""));
}

/// Nothing in the sandbox asks who is calling.
base::Result<net::Endpoint> loopback_option(const std::string& option, const std::string& text) {
  auto endpoint = net::Endpoint::parse(text);
  if (endpoint && endpoint->is_loopback()) return endpoint;
  return base::fail(base::ErrorCode::invalid_value, option,
                    endpoint ? "must be a loopback address" : endpoint.error().message);
}

}  // namespace

ExitStatus run_sandbox(const SandboxOptions& options, const Streams& streams) {
  const auto control = loopback_option("--control", options.control);
  const auto bank_address = loopback_option("--bank", options.bank);
  const auto currency = base::parse_currency(options.currency);
  if (!control || !bank_address) {
    return report(streams, (control ? bank_address : control).error(), ExitStatus::wrong_usage);
  }
  if (!currency) {
    return report(streams, {.field = "--currency", .message = "must be an ISO 4217 code"},
                  ExitStatus::wrong_usage);
  }
  prepare_to_serve();
  switching::Reactor reactor;
  Parties parties;
  auto bank = sandbox::open_bank(reactor, *bank_address, *currency);
  if (!bank) return report(streams, bank.error());
  parties.push_back(*std::move(bank));

  const auto handle = [&](admin_api::Request request, admin_api::Reply reply) {
    reactor.post([&parties, request = std::move(request), reply = std::move(reply)] {
      steer(parties, request,
            [reply](const admin_api::Outcome& outcome) { reply(to_response(outcome)); });
    });
  };
  const auto server = admin_api::HttpServer::start({.listen = *control}, {.handle = handle});
  if (!server) return report(streams, server.error());
  const std::jthread thread([&] { reactor.run(); });
  base::log::info("the sandbox is ready: controls on {}; the bank on {}", control->text(),
                  bank_address->text());
  wait_for_stop();
  (*server)->stop();
  reactor.stop();
  return ExitStatus::done;
}

}  // namespace app
