#pragma once

#include <deque>
#include <functional>
#include <variant>

#include "admin-api/context.hpp"
#include "admin-api/input.hpp"

// A route has two halves. The first reads the Call, on the HTTP thread, and returns the second as a
// function that holds its values. The second runs only if the caller had the permission and the
// input had no fault, no unknown field and no unknown parameter:
//
//   Command rename_thing(Call& call) {
//     return [id = call.path_id<ThingId>(),
//             name = call.body.required("name").label(200)](Change& change) -> Outcome {
//       const Thing* thing = change.find(things, id);
//       if (thing == nullptr) return not_found("thing");
//       ...
//     };
//   }
//   router.command("PATCH", "/v1/things/{id}", Permission::manage_things, rename_thing);
//
// Each route is also described in config/openapi/, and a test holds the two together.
namespace admin_api {

struct Route;

/// A request, for the first half of its route, which must be quick and change nothing.
class Call {
 public:
  Call(const Services& all, const Caller& who, const Route& matched, const Request& sent,
       Input& parameters, Input& document)
      : services(all),
        caller(who),
        route(matched),
        request(sent),
        query(parameters.root()),
        body(document.root()),
        document_(document) {}

  /// What the caller put for `{name}`. Never repeat it in a reply or a log.
  [[nodiscard]] std::string path(std::string_view name = "id") const;
  /// None if it is not an id of this kind, and no row has that.
  template <class IdType>
  [[nodiscard]] IdType path_id(std::string_view name = "id") const {
    return services.ids.parse<IdType>(path(name)).value_or(IdType{});
  }
  /// Notes a fault that a domain function found in the body.
  void refuse(const base::Error& error) const { document_.add(to_fault(error)); }

  const Services& services;
  const Caller& caller;
  const Route& route;
  const Request& request;  ///< It lives until the second half has ended.
  const Field query;
  const Field body;  ///< An empty body, or a raw one, reads as {}.

 private:
  Input& document_;
};

/// Runs on a reader thread, on a snapshot with all that was acknowledged before the request.
using Query = std::function<Outcome(const View&)>;
/// Runs on the writer, perhaps more than once (see tables::Miss). It commits together with its
/// audit entry and its idempotency record, and the reply waits until that is durable.
using Command = std::function<Outcome(Change&)>;
/// For a command that needs slow work first, such as the HSM's. It runs on a worker with a
/// snapshot, and changes nothing. The command that it returns must confirm whatever it relied on.
using Preparation = std::function<base::Result<Command, Refusal>(const View&)>;
/// As a Preparation, for work that takes seconds or several steps.
using Consultation = std::function<base::Result<Command, Refusal>(const Desk&)>;
/// A reply of any type, made at a Desk.
using Download = std::function<base::Result<Response, Refusal>(const Desk&)>;
/// Runs on a worker of its own. Unless it is a GET, its start and its end are audited.
using Stream = std::function<base::Result<void, Refusal>(Lines&)>;
/// Runs on a thread that never touches the store, so it may wait briefly for another thread.
using Probe = std::function<Response()>;

template <class SecondHalf>
using Handler = std::function<SecondHalf(Call&)>;

struct Route {
  static constexpr std::size_t usual_max_body_bytes = std::size_t{64} << 10U;
  static constexpr std::size_t max_form_bytes = std::size_t{11} << 20U;

  std::string_view method;
  std::string_view path;  ///< Such as "/v1/cards/{id}".
  Permission permission{};
  std::variant<Handler<Response>, Handler<Probe>, Handler<Query>, Handler<Command>,
               Handler<Preparation>, Handler<Consultation>, Handler<Download>, Handler<Stream>>
      handler;

  std::size_t max_body_bytes = usual_max_body_bytes;
  bool raw_body = false;   ///< The body is not JSON: read `Call::request.body`.
  bool needs_key = false;  ///< A command that moves money demands an Idempotency-Key.
  /// For a Stream with a raw body, which it takes from `Request::upload` while that arrives. The
  /// first line of the reply ends the upload.
  bool streams_body = false;
  /// Unless the owner asks, the command only shows what it would do, and waits for another operator
  /// with the same permission to approve that.
  bool needs_second_operator = false;
  /// Its body or its reply has a PIN, a CVV or a key, of which not even a hash is stored. So it
  /// ignores an Idempotency-Key, and must be safe to repeat without one.
  bool carries_secrets = false;
  /// A query that is a long report, a consultation that examines pictures, or a stream with no end
  /// of its own. These have their own threads, so that they delay no other.
  bool slow = false;
  /// A consultation that waits for an outside party. These have their own threads too.
  bool calls_out = false;
  bool open_on_loopback = false;  ///< A caller on this machine needs no token.

  std::vector<std::string_view> segments;

  /// Whether it belongs in the audit trail.
  [[nodiscard]] bool is_change() const;
};

/// Filled at the start, and then only read. Methods and paths must be literals. Each function that
/// adds a route returns it, for its options.
class Router {
 public:
  /// A GET that is answered from memory on the HTTP thread, whatever the disk is doing.
  Route& at_once(std::string_view path, Permission permission, Handler<Response> handler);
  Route& probe(std::string_view path, Permission permission, Handler<Probe> handler);
  Route& query(std::string_view method, std::string_view path, Permission permission,
               Handler<Query> handler);
  Route& command(std::string_view method, std::string_view path, Permission permission,
                 Handler<Command> handler);
  Route& prepared(std::string_view method, std::string_view path, Permission permission,
                  Handler<Preparation> handler);
  Route& consulted(std::string_view method, std::string_view path, Permission permission,
                   Handler<Consultation> handler);
  Route& download(std::string_view path, Permission permission, Handler<Download> handler);
  Route& stream(std::string_view method, std::string_view path, Permission permission,
                Handler<Stream> handler);

  /// Null if there is none. A fixed segment wins over a `{name}`.
  [[nodiscard]] const Route* find(const Request& request) const;
  /// For the Allow header. Empty if no route has this path.
  [[nodiscard]] std::string methods_of(const Request& request) const;
  [[nodiscard]] const std::deque<Route>& routes() const { return routes_; }

 private:
  Route& add(Route route);

  std::deque<Route> routes_;
};

}  // namespace admin_api
