#include "app/sandbox/front_desk.hpp"

namespace app::sandbox {
namespace {

std::optional<Call> under_parties(std::string_view method, std::string_view route) {
  if (take_segment(route) != method || take_segment(route) != "parties") return std::nullopt;
  const std::string_view party = take_segment(route);
  if (!base::is_slug(party)) return std::nullopt;
  return Call{std::string(party), std::string(route)};
}

}  // namespace

std::optional<Call> Call::parse(std::string_view route) { return under_parties("POST ", route); }

std::string Call::read_id(const admin_api::Field& body) const {
  return party + "/" + body.required("id").text(200);
}

Action FrontDesk::read(std::string_view route, const admin_api::Field& body) {
  const auto call = under_parties("PUT ", route);
  if (!call || call->operation != "behaviour") return nullptr;
  return [this, party = call->party, asked = Behaviour::read(body)](const Respond& respond) {
    behaviours_.put(party, asked);
    respond(admin_api::ok({}));
  };
}

Behaviour FrontDesk::behaviour_of(const std::string& party) const {
  const Behaviour* found = behaviours_.find(party);
  return found != nullptr ? *found : Behaviour{};
}

Action FrontDesk::each_time(const Call& call, Act act) {
  return [this, party = call.party, act = std::move(act)](const Respond& respond) {
    behaviour_of(party).play(agenda_, act, respond);
  };
}

Action FrontDesk::once(const Call& call, const std::string& id, Act act) {
  return each_time(call, [this, key = call.operation + "/" + id, act = std::move(act)] {
    if (const auto* first = answers_.find(key)) return admin_api::Outcome(*first);
    admin_api::Outcome outcome = act();
    if (outcome) answers_.put(key, *outcome);
    return outcome;
  });
}

}  // namespace app::sandbox
