#include "admin-api/dispatcher.hpp"

#include "admin-api/audit.hpp"
#include "admin-api/gate.hpp"
#include "admin-api/read_call.hpp"
#include "admin-api/standing.hpp"
#include "store/store.hpp"

namespace admin_api {
namespace {

RequestCounts::Key count_key(const Route* route, int status) {
  if (route == nullptr) return {"other", "unmatched", status};
  return {route->method, route->path, status};
}

/// Counts a route's reply, and keeps it out of caches.
class RouteChannel final : public Reply::Channel {
 public:
  RouteChannel(Reply reply, const Route& route, RequestCounts& counts)
      : reply_(std::move(reply)), route_(route), counts_(counts) {}

  void send(Response response) override { reply_(stamp(std::move(response))); }
  std::shared_ptr<ResponseStream> stream(Response head, StreamSettings settings) override {
    return reply_.stream(stamp(std::move(head)), settings);
  }

 private:
  Response stamp(Response response) {
    counts_.add(count_key(&route_, response.status));
    if (!response.headers.find("Cache-Control")) {
      response.headers.push_back({"Cache-Control", "no-store"});
    }
    return response;
  }

  Reply reply_;
  const Route& route_;
  RequestCounts& counts_;
};

/// Runs a second half on a snapshot, if the caller's account still allows it.
template <class SecondHalf>
auto read_as_caller(const Services& services, const Exchange& exchange, const SecondHalf& run) {
  return Desk(services, exchange.caller).read([&](const View& view) {
    return check_standing(view, exchange.route.permission).and_then([&] { return run(view); });
  });
}

/// The same at a desk.
template <class SecondHalf>
auto work_as_caller(const Services& services, const Exchange& exchange, const SecondHalf& run) {
  const Desk desk(services, exchange.caller);
  return desk
      .read([&](const View& view) { return check_standing(view, exchange.route.permission); })
      .and_then([&] { return run(desk); });
}

Command refusing(Refusal refusal) {
  return [refusal = std::move(refusal)](Change& /*change*/) -> Outcome {
    return tl::unexpected(refusal);
  };
}

}  // namespace

Dispatcher::Dispatcher(const Dependencies& dependencies, Router router, const ApiSettings& settings)
    : router_(std::move(router)),
      oidc_settings_(settings.oidc),
      services_{dependencies,  base::PublicIds(dependencies.store.deployment()),
                tokens_,       counts_,
                router_,       deliveries_,
                oidc_settings_},
      deliveries_(services_),
      committer_(services_, settings.limits.commands),
      oidc_(settings.oidc, services_),
      sign_ins_(settings.limits.sign_ins_per_minute),
      sign_ons_(settings.limits.query_threads, settings.limits.queries),
      key_fetches_(settings.limits.query_threads, settings.limits.consultations),
      consultations_(settings.limits.consultation_threads, settings.limits.consultations),
      examinations_(settings.limits.examination_threads, settings.limits.examinations),
      outside_calls_(settings.limits.consultation_threads, settings.limits.consultations),
      probes_(1, settings.limits.probes),
      queries_(settings.limits.query_threads, settings.limits.queries),
      preparations_(settings.limits.query_threads, settings.limits.queries),
      reports_(1, settings.limits.reports),
      streams_(settings.limits.streams, settings.limits.streams),
      watches_(settings.limits.watches, settings.limits.watches) {}

base::Result<> Dispatcher::open() {
  for (const Route& route : router_.routes()) {
    const bool is_command = std::holds_alternative<Handler<Command>>(route.handler) ||
                            std::holds_alternative<Handler<Preparation>>(route.handler);
    base::invariant(!route.needs_second_operator || (is_command && !route.carries_secrets),
                    "only a command without secrets can wait for a second operator");
  }
  const auto read = services_.store.read([&](const tables::Reader& stored) {
    stored.all<Token>([&](const Token& token) { tokens_.put(token); });
    services_.tables.idempotency.open(stored);
  });
  return read.and_then([&] { return deliveries_.start(); });
}

void Dispatcher::stop() {
  for (Workers* workers :
       {&key_fetches_, &sign_ons_, &examinations_, &outside_calls_, &consultations_, &watches_,
        &streams_, &reports_, &preparations_, &queries_, &probes_})
    workers->stop();
  committer_.drain();
  deliveries_.stop();
}

Admission Dispatcher::admit(const Request& head) {
  const Route* route = router_.find(head);
  Admission admission = route != nullptr ? screen(*route, head) : tl::unexpected(no_route(head));
  if (!admission) counts_.add(count_key(route, admission.error().status));
  return admission;
}

bool Dispatcher::streams_body(const Request& head) const {
  const Route* route = router_.find(head);
  return route != nullptr && route->streams_body;
}

Response Dispatcher::no_route(const Request& head) const {
  const std::string methods = router_.methods_of(head);
  if (methods.empty()) {
    return error_response(404, "NOT_FOUND", "", "there is no such route; see /openapi.json");
  }
  Response response = error_response(405, "METHOD_NOT_ALLOWED", "", "this path takes " + methods);
  response.headers.push_back({"Allow", methods});
  return response;
}

Admission Dispatcher::screen(const Route& route, const Request& head) {
  if (route.permission == Permission::anyone && route.is_change() &&
      !sign_ins_.admits(head.peer, std::chrono::steady_clock::now())) {
    Response refusal = error_response(429, "LIMIT_EXCEEDED", "",
                                      "this address has tried to sign in too often; wait a minute");
    refusal.headers.push_back({"Retry-After", "60"});
    return tl::unexpected(std::move(refusal));
  }
  if (const auto token = oidc_.token_in(route, head)) return screen_oidc(route, *token);
  const auto caller = authenticate(route, head, services_.tokens, services_.keys);
  if (!caller) return tl::unexpected(to_response(caller.error()));
  if (const auto allowed = authorize(route, *caller); !allowed) {
    AuditEntry entry = draft_entry(route, *caller, head, services_.ids);
    note_refusal(entry, allowed.error());
    const bool noted = !route.is_change() || committer_.record(std::move(entry));
    return tl::unexpected(to_response(noted ? allowed.error() : too_busy()));
  }
  // Say so before a large file is sent in vain.
  if (route.raw_body && std::holds_alternative<Handler<Stream>>(route.handler) &&
      streams_.is_full()) {
    return tl::unexpected(to_response(too_busy()));
  }
  return route.max_body_bytes;
}

// Who it is, and so the audit entry of a refusal, must wait for a worker. Here it is only decided
// how large a body it may send until then.
Admission Dispatcher::screen_oidc(const Route& route, std::string_view token) {
  const auto roles = oidc_.roles_at_once(token);
  if (roles && !*roles) return tl::unexpected(to_response(roles->error()));
  if (route.max_body_bytes <= Route::usual_max_body_bytes) return route.max_body_bytes;
  if (roles) {
    const auto allowed = authorize(route, **roles);
    return allowed ? Admission(route.max_body_bytes) : tl::unexpected(to_response(allowed.error()));
  }
  if (route.max_body_bytes <= Route::max_form_bytes) return route.max_body_bytes;
  static_cast<void>(key_fetches_.post([this, kept = std::string(token)](Workers::Leave /*leave*/) {
    std::ignore = oidc_.caller_of(kept);
  }));
  return tl::unexpected(to_response(admin_api::refuse(503, "UNAVAILABLE", "Authorization",
                                                      "the token's key is being fetched; try again")
                                        .value()));
}

void Dispatcher::sign_on(const Route& route, Request request, const Reply& reply) {
  const std::string token(oidc_.token_in(route, request).value_or(""));
  Workers& workers = oidc_.roles_at_once(token) ? sign_ons_ : key_fetches_;
  const bool posted = workers.post(
      [this, &route, token, reply, request = std::move(request)](Workers::Leave leave) mutable {
        const auto caller = oidc_.caller_of(token);
        leave();
        if (!caller) return reply(to_response(caller.error()));
        Exchange exchange{route, *caller, std::move(request), reply};
        const auto allowed = authorize(route, *caller);
        allowed ? dispatch(std::move(exchange)) : refuse(exchange, allowed.error());
      });
  if (!posted) reply(to_response(too_busy()));
}

void Dispatcher::dispatch(Exchange exchange) {
  const auto shared = std::make_shared<const Exchange>(std::move(exchange));
  std::visit([&](const auto& handler) { prepare(shared, handler); }, shared->route.handler);
}

void Dispatcher::handle(Request request, Reply reply) {
  const Route* route = router_.find(request);
  base::invariant(route != nullptr, "an admitted request has a route");
  const Reply counted(std::make_shared<RouteChannel>(std::move(reply), *route, counts_));
  if (oidc_.token_in(*route, request)) return sign_on(*route, std::move(request), counted);
  // Again, since the token may have been revoked while the body was on its way.
  const auto caller = authenticate(*route, request, services_.tokens, services_.keys);
  if (!caller) return counted(to_response(caller.error()));
  dispatch({*route, *caller, std::move(request), counted});
}

template <class SecondHalf>
void Dispatcher::prepare(const Shared& exchange, const Handler<SecondHalf>& handler) {
  auto second_half =
      read_call(services_, exchange->caller, exchange->route, exchange->request, handler);
  if (second_half) return run(exchange, *std::move(second_half));
  if (!exchange->caller.account || !exchange->route.is_change()) {
    return refuse(*exchange, second_half.error());
  }
  // Only the writer knows an account's standing, whose refusal comes before its body's.
  committer_.run(exchange, refusing(second_half.error()), {});
}

void Dispatcher::refuse(const Exchange& exchange, const Refusal& refusal) {
  if (exchange.route.is_change()) return committer_.refuse(exchange, refusal);
  exchange.reply(to_response(refusal));
}

void Dispatcher::run(const Shared& exchange, Response response) {
  exchange->reply(std::move(response));
}

void Dispatcher::run(const Shared& exchange, Probe probe) {
  const bool posted = probes_.post([exchange, probe = std::move(probe)](Workers::Leave leave) {
    Response response = probe();
    leave();
    exchange->reply(std::move(response));
  });
  if (!posted) exchange->reply(to_response(too_busy()));
}

void Dispatcher::run(const Shared& exchange, Query query) {
  Workers& workers = exchange->route.slow ? reports_ : queries_;
  const bool posted =
      workers.post([this, exchange, query = std::move(query)](Workers::Leave leave) {
        const Outcome outcome = read_as_caller(services_, *exchange, query);
        leave();
        exchange->reply(to_response(outcome));
      });
  if (!posted) exchange->reply(to_response(too_busy()));
}

void Dispatcher::run(const Shared& exchange, Command command) {
  const auto key = idempotency_key(exchange->route, exchange->request);
  if (!key) return refuse(*exchange, key.error());
  committer_.run(exchange, std::move(command), *key);
}

void Dispatcher::commit(const Shared& exchange, base::Result<Command, Refusal> command) {
  run(exchange, command ? *std::move(command) : refusing(command.error()));
}

void Dispatcher::run(const Shared& exchange, Preparation preparation) {
  const bool posted =
      preparations_.post([this, exchange, prepare = std::move(preparation)](Workers::Leave leave) {
        auto command = read_as_caller(services_, *exchange, prepare);
        leave();
        commit(exchange, std::move(command));
      });
  if (!posted) exchange->reply(to_response(too_busy()));
}

void Dispatcher::run(const Shared& exchange, Consultation consultation) {
  Workers& workers = exchange->route.slow        ? examinations_
                     : exchange->route.calls_out ? outside_calls_
                                                 : consultations_;
  const bool posted =
      workers.post([this, exchange, consult = std::move(consultation)](Workers::Leave leave) {
        auto command = work_as_caller(services_, *exchange, consult);
        leave();
        commit(exchange, std::move(command));
      });
  if (!posted) exchange->reply(to_response(too_busy()));
}

void Dispatcher::run(const Shared& exchange, Download download) {
  const bool posted =
      consultations_.post([this, exchange, fetch = std::move(download)](Workers::Leave leave) {
        auto response = work_as_caller(services_, *exchange, fetch);
        leave();
        exchange->reply(response ? *std::move(response) : to_response(response.error()));
      });
  if (!posted) exchange->reply(to_response(too_busy()));
}

void Dispatcher::run(const Shared& exchange, Stream stream) {
  Workers& workers = exchange->route.slow ? watches_ : streams_;
  const bool posted = workers.post([this, exchange,
                                    stream = std::move(stream)](Workers::Leave leave) {
    Lines lines(services_, exchange->caller, exchange->reply, {.endless = exchange->route.slow});
    const Stream allowed = [&](Lines& to) {
      return exchange->caller.account
                 ? work_as_caller(services_, *exchange,
                                  [&](const Desk& /*desk*/) { return stream(to); })
                 : stream(to);
    };
    const auto outcome =
        exchange->route.is_change() ? run_audited(*exchange, allowed, lines) : allowed(lines);
    leave();
    lines.end(outcome);
  });
  if (!posted) exchange->reply(to_response(too_busy()));
}

// Its changes take many steps, so one entry goes before them all, in case the server dies midway.
base::Result<void, Refusal> Dispatcher::run_audited(const Exchange& exchange, const Stream& stream,
                                                    Lines& lines) const {
  AuditEntry entry = draft_entry(exchange.route, exchange.caller, exchange.request, services_.ids);
  const auto record = [&] {
    return services_.store.run([&](tables::Step& step) { append(services_.tables, entry, step); });
  };
  entry.status = 202;
  entry.is_start = true;
  if (const auto begun = record(); !begun) return base::fail(begun);
  const auto outcome = stream(lines);
  entry.status = 200;
  entry.is_start = false;
  entry.subject = lines.subject ? lines.subject : exchange.caller.tenant;
  if (!outcome) note_refusal(entry, outcome.error());
  if (!lines.target.empty()) entry.target = lines.target;
  const auto ended = record();
  return outcome && !ended ? base::fail(ended) : outcome;
}

}  // namespace admin_api
