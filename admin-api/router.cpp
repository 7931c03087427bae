#include "admin-api/router.hpp"

#include <algorithm>
#include <set>

namespace admin_api {
namespace {

bool is_parameter(std::string_view segment) { return segment.starts_with('{'); }

bool has_path(const Route& route, const Request& request) {
  return std::ranges::equal(route.segments, request.path,
                            [](std::string_view ours, std::string_view sent) {
                              return is_parameter(ours) || ours == sent;
                            });
}

bool is_more_exact(const Route& one, const Route& other) {
  return std::ranges::lexicographical_compare(one.segments, other.segments, {}, is_parameter,
                                              is_parameter);
}

}  // namespace

std::string Call::path(std::string_view name) const {
  const auto found = std::ranges::find_if(route.segments, [&](std::string_view segment) {
    return is_parameter(segment) && segment.substr(1, segment.size() - 2) == name;
  });
  base::invariant(found != route.segments.end(), "a route reads a parameter that its path lacks");
  return request.path[static_cast<std::size_t>(found - route.segments.begin())];
}

bool Route::is_change() const {
  return method != "GET" && !std::holds_alternative<Handler<Query>>(handler);
}

Route& Router::at_once(std::string_view path, Permission permission, Handler<Response> handler) {
  return add({"GET", path, permission, std::move(handler)});
}

Route& Router::probe(std::string_view path, Permission permission, Handler<Probe> handler) {
  return add({"GET", path, permission, std::move(handler)});
}

Route& Router::query(std::string_view method, std::string_view path, Permission permission,
                     Handler<Query> handler) {
  return add({method, path, permission, std::move(handler)});
}

Route& Router::command(std::string_view method, std::string_view path, Permission permission,
                       Handler<Command> handler) {
  base::invariant(method != "GET", "a GET changes nothing");
  return add({method, path, permission, std::move(handler)});
}

Route& Router::prepared(std::string_view method, std::string_view path, Permission permission,
                        Handler<Preparation> handler) {
  base::invariant(method != "GET", "a GET changes nothing");
  return add({method, path, permission, std::move(handler)});
}

Route& Router::consulted(std::string_view method, std::string_view path, Permission permission,
                         Handler<Consultation> handler) {
  base::invariant(method != "GET", "a GET changes nothing");
  return add({method, path, permission, std::move(handler)});
}

Route& Router::download(std::string_view path, Permission permission, Handler<Download> handler) {
  return add({"GET", path, permission, std::move(handler)});
}

Route& Router::stream(std::string_view method, std::string_view path, Permission permission,
                      Handler<Stream> handler) {
  return add({method, path, permission, std::move(handler)});
}

Route& Router::add(Route route) {
  for (const Route& other : routes_) {
    base::invariant(other.method != route.method || other.path != route.path,
                    "a route is added twice");
  }
  for (std::string_view rest = route.path; rest.size() > 1;) {
    route.segments.push_back(rest.substr(1, rest.find('/', 1) - 1));
    rest.remove_prefix(1 + route.segments.back().size());
  }
  return routes_.emplace_back(std::move(route));
}

const Route* Router::find(const Request& request) const {
  const Route* best = nullptr;
  for (const Route& route : routes_) {
    if (route.method != request.method || !has_path(route, request)) continue;
    if (best == nullptr || is_more_exact(route, *best)) best = &route;
  }
  return best;
}

std::string Router::methods_of(const Request& request) const {
  std::set<std::string_view> methods;
  for (const Route& route : routes_) {
    if (has_path(route, request)) methods.insert(route.method);
  }
  if (methods.contains("GET")) methods.insert("HEAD");
  std::string list;
  for (const std::string_view method : methods)
    list.append(list.empty() ? "" : ", ").append(method);
  return list;
}

}  // namespace admin_api
