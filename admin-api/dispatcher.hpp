#pragma once

#include "admin-api/api.hpp"
#include "admin-api/committer.hpp"
#include "admin-api/oidc/sign_on.hpp"
#include "admin-api/request_counts.hpp"
#include "admin-api/throttle.hpp"
#include "admin-api/tokens.hpp"
#include "admin-api/webhooks/deliveries.hpp"
#include "admin-api/workers.hpp"

namespace admin_api {

/// Takes each request to its route, and the route's second half to the threads that run it.
class Dispatcher {
 public:
  Dispatcher(const Dependencies& dependencies, Router router, const ApiSettings& settings);

  /// Reads the tokens and the idempotency keys from the store, and starts delivering events.
  [[nodiscard]] base::Result<> open();

  /// The three HttpHandlers.
  [[nodiscard]] Admission admit(const Request& head);
  [[nodiscard]] bool streams_body(const Request& head) const;
  void handle(Request request, Reply reply);

  /// Call it once the server has stopped.
  void stop();

 private:
  using Shared = std::shared_ptr<const Exchange>;

  [[nodiscard]] Admission screen(const Route& route, const Request& head);
  [[nodiscard]] Admission screen_oidc(const Route& route, std::string_view token);
  void sign_on(const Route& route, Request request, const Reply& reply);
  void dispatch(Exchange exchange);
  [[nodiscard]] Response no_route(const Request& head) const;
  template <class SecondHalf>
  void prepare(const Shared& exchange, const Handler<SecondHalf>& handler);
  void refuse(const Exchange& exchange, const Refusal& refusal);

  static void run(const Shared& exchange, Response response);
  void run(const Shared& exchange, Probe probe);
  void run(const Shared& exchange, Query query);
  void run(const Shared& exchange, Command command);
  void run(const Shared& exchange, Preparation preparation);
  void run(const Shared& exchange, Consultation consultation);
  void run(const Shared& exchange, Download download);
  void run(const Shared& exchange, Stream stream);
  /// A refusal goes to the writer too: the request may be a retry of one that succeeded.
  void commit(const Shared& exchange, base::Result<Command, Refusal> command);
  base::Result<void, Refusal> run_audited(const Exchange& exchange, const Stream& stream,
                                          Lines& lines) const;

  const Router router_;
  const OidcSettings oidc_settings_;
  TokenDirectory tokens_;
  RequestCounts counts_;
  const Services services_;
  Deliveries deliveries_;
  Committer committer_;
  SignOn oidc_;
  Throttle sign_ins_;
  Workers sign_ons_;
  Workers key_fetches_;
  Workers consultations_;
  Workers examinations_;
  Workers outside_calls_;
  Workers probes_;
  Workers queries_;
  Workers preparations_;
  Workers reports_;
  Workers streams_;
  Workers watches_;
};

}  // namespace admin_api
