#pragma once

#include "admin-api/router.hpp"
#include "issuing/event.hpp"
#include "risk/rule.hpp"

// A rule as a JSON document, in and out.
namespace admin_api {

/// A scope as a body or a query names it.
class NamedScope {
 public:
  /// Reads `program_id`, `customer_id` and `card_id`, and with `or_tenant` also `tenant_id`. More
  /// than one is a fault.
  NamedScope(const Field& object, bool or_tenant);

  explicit operator bool() const { return level_.has_value(); }

  /// A draft with only its scope and its tenant, or 404 if the caller sees no such thing. A fault
  /// names its field with `prefix` before it.
  [[nodiscard]] base::Result<risk::Rule, Refusal> find(const View& view,
                                                       std::string_view prefix) const;

 private:
  std::optional<risk::Level> level_;
  std::string slug_;
  std::uint64_t number_ = 0;
};

/// The parts of a rule that a request gave. `when` replaces the whole filter, and `kind` the whole
/// test.
class RulePatch {
 public:
  explicit RulePatch(const Field& body);

  [[nodiscard]] risk::Rule over(risk::Rule rule) const;

 private:
  std::string name_;
  std::optional<risk::Mode> mode_;
  std::optional<risk::Kind> kind_;
  std::optional<risk::Filter> filter_;
  risk::Test test_;
};

[[nodiscard]] JsonObject rule_json(const Context& context, const risk::Rule& rule,
                                   std::string_view program_slug);
[[nodiscard]] JsonObject rule_json(const View& view, const risk::Rule& rule);

/// A request in brief, with the answer that it got.
[[nodiscard]] JsonObject request_json(const Context& context, const issuing::CardEvent& event);

}  // namespace admin_api
