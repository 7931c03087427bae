#include "app/sandbox/sandbox.hpp"

#include <fmt/format.h>

#include "admin-api/json_text.hpp"
#include "app/sandbox/bank.hpp"
#include "app/sandbox/maker.hpp"
#include "app/sandbox/partners.hpp"
#include "app/sandbox/tax_registry.hpp"
#include "app/serve.hpp"
#include "base/file.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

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

/// The controls do not ask who is calling.
base::Result<net::Endpoint> loopback_option(const std::string& option, const std::string& text) {
  auto endpoint = net::Endpoint::parse(text);
  if (endpoint && endpoint->is_loopback()) return endpoint;
  return base::fail(base::ErrorCode::invalid_value, option,
                    endpoint ? "must be a loopback address" : endpoint.error().message);
}

template <class T>
base::Result<T> as_option(std::string option, const base::Result<T>& parsed) {
  if (parsed) return parsed;
  return base::fail(base::ErrorCode::invalid_value, std::move(option), parsed.error().message);
}

template <class Played, class... Needs>
Played& add_party(Parties& parties, Needs&... needs) {
  parties.push_back(std::make_unique<Played>(needs...));
  return static_cast<Played&>(*parties.back());
}

}  // namespace

base::Result<std::unique_ptr<Sandbox>> Sandbox::start(const SandboxOptions& options) {
  const auto control = loopback_option("--control", options.control);
  if (!control) return base::fail(control);
  std::unique_ptr<Sandbox> started(new Sandbox);
  started->open_onboarding_parties();
  const auto opened = started->open_bank(options)
                          .and_then([&] { return started->open_maker(options); })
                          .and_then([&] { return started->start_faces(options); })
                          .and_then([&] { return started->listen(*control); });
  if (!opened) return base::fail(opened);
  return started;
}

base::Result<> Sandbox::open_bank(const SandboxOptions& options) {
  const auto address = loopback_option("--bank", options.bank);
  if (!address) return base::fail(address);
  const auto currency = base::parse_currency(options.currency);
  if (!currency) {
    return base::fail(base::ErrorCode::invalid_value, "--currency", "must be an ISO 4217 code");
  }
  auto bank = sandbox::open_bank(reactor_, *address, *currency);
  if (!bank) return base::fail(bank);
  parties_.push_back(*std::move(bank));
  return {};
}

base::Result<> Sandbox::open_maker(const SandboxOptions& options) {
  constexpr std::size_t max_token_bytes = 4096;
  if (options.rpc.empty()) return {};
  const auto rpc = as_option("--rpc", chain::rpc::Url::parse(options.rpc));
  if (!rpc) return base::fail(rpc);
  const auto token = as_option("--token", chain::parse_address(options.token));
  if (!token) return base::fail(token);
  if (!options.maker_token_file.empty()) {
    const auto text = base::read_file(options.maker_token_file, max_token_bytes);
    if (!text) return base::fail(text);
    maker_token_ = base::trim(*text);
  }
  auto maker = sandbox::open_maker(reactor_, {*rpc, options.chain_id, *token});
  if (!maker) return base::fail(maker);
  cosigner_ = chain::format_address(maker->cosigner);
  parties_.push_back(std::move(maker->party));
  return {};
}

void Sandbox::open_onboarding_parties() {
  auto& desk = add_party<sandbox::FrontDesk>(parties_, reactor_);
  auto& phones = add_party<sandbox::Phones>(parties_, desk);
  auto& instruments = add_party<sandbox::Instruments>(parties_);
  add_party<sandbox::TaxRegistry>(parties_, desk);
  add_party<sandbox::Partners>(parties_, desk, instruments, phones);
}

base::Result<> Sandbox::start_faces(const SandboxOptions& options) {
  if (options.faces.empty()) return {};
  const auto address = loopback_option("--faces-listen", options.faces_listen);
  if (!address) return base::fail(address);
  std::error_code unreadable;
  const auto script = std::filesystem::canonical(options.faces / "server.js", unreadable);
  if (unreadable) {
    return base::fail(base::ErrorCode::not_found, "--faces", "must be a folder with server.js");
  }
  auto service = Child::start({"node", script.string(), "--listen", address->text()});
  if (!service) return base::fail(service);
  faces_ = *std::move(service);
  if (const auto ready = faces_->read_line(); !ready) {
    return base::fail(ready.error().code, "the face service", ready.error().text());
  }
  return {};
}

/// Only the adapter asks for it. The holder, who asks for a signature, has none.
bool Sandbox::lacks_token(const admin_api::Request& request) const {
  if (maker_token_.empty() || request.path.empty()) return false;
  return request.path.front() == "wallets" && request.path.back() != "cosign" &&
         request.headers.find("Authorization") != "Bearer " + maker_token_;
}

base::Result<> Sandbox::listen(const net::Endpoint& control) {
  const auto handle = [this](admin_api::Request request, admin_api::Reply reply) {
    if (lacks_token(request)) {
      return reply(admin_api::error_response(401, "UNAUTHORIZED", "Authorization",
                                             "the bearer token is missing or wrong"));
    }
    reactor_.post([this, request = std::move(request), reply = std::move(reply)] {
      steer(parties_, request,
            [reply](const admin_api::Outcome& outcome) { reply(to_response(outcome)); });
    });
  };
  auto server = admin_api::HttpServer::start({.listen = control}, {.handle = handle});
  if (!server) return base::fail(server);
  server_ = *std::move(server);
  thread_ = std::jthread([this] { reactor_.run(); });
  return {};
}

Sandbox::~Sandbox() {
  if (server_) server_->stop();
  reactor_.stop();
}

ExitStatus run_sandbox(const SandboxOptions& options, const Streams& streams) {
  prepare_to_serve();
  const auto started = Sandbox::start(options);
  if (!started) {
    const bool is_an_option = started.error().field.starts_with("--");
    return report(streams, started.error(),
                  is_an_option ? ExitStatus::wrong_usage : ExitStatus::failed);
  }
  const std::string& cosigner = (*started)->cosigner();
  base::log::info("the sandbox is ready: controls on {}; the bank on {}{}{}", options.control,
                  options.bank, cosigner.empty() ? "" : "; the maker cosigns as ", cosigner);
  wait_for_stop();
  return ExitStatus::done;
}

}  // namespace app
