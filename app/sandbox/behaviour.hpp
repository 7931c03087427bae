#pragma once

#include <chrono>

#include "app/sandbox/agenda.hpp"
#include "app/sandbox/party.hpp"

namespace app::sandbox {

using Act = std::function<admin_api::Outcome()>;

/// How a party that is asked over HTTP goes wrong.
struct Behaviour {
  bool down = false;
  bool refuse = false;        ///< What that means is the party's to say.
  bool lose_answers = false;  ///< It acts, and then answers as a gateway that has given up.
  std::chrono::milliseconds delay{};

  [[nodiscard]] static Behaviour read(const admin_api::Field& body);

  /// Acts and responds now, later or not at all.
  void play(Agenda& agenda, const Act& act, const Respond& respond) const;
};

}  // namespace app::sandbox
