#include "app/sandbox/behaviour.hpp"

namespace app::sandbox {

Behaviour Behaviour::read(const admin_api::Field& body) {
  return {body.optional("down").boolean(), body.optional("refuse").boolean(),
          body.optional("lose_answers").boolean(),
          std::chrono::milliseconds(body.optional("delay_ms").integer(0, 3'600'000))};
}

void Behaviour::play(Agenda& agenda, const Act& act, const Respond& respond) const {
  constexpr std::size_t max_delayed = 10'000;
  if (down) return respond(admin_api::refuse(503, "UNAVAILABLE", "", "it is down"));
  if (delay.count() != 0 && agenda.size() >= max_delayed) {
    return respond(admin_api::refuse(503, "UNAVAILABLE", "", "too many requests are waiting"));
  }
  agenda.after(delay, [act, respond, is_lost = lose_answers] {
    const admin_api::Outcome outcome = act();
    respond(is_lost ? admin_api::refuse(504, "UNAVAILABLE", "", "no answer came") : outcome);
  });
}

}  // namespace app::sandbox
