#pragma once

#include <optional>
#include <string>

#include "app/sandbox/behaviour.hpp"
#include "app/sandbox/recent.hpp"

namespace app::sandbox {

inline constexpr std::string_view sms_party = "sms";
inline constexpr std::string_view tax_party = "tax_registry";

/// POST /parties/NAME/OPERATION
struct Call {
  std::string party;
  std::string operation;

  [[nodiscard]] static std::optional<Call> parse(std::string_view route);
  /// Reads the request's `id`, and makes it one that no other party has.
  [[nodiscard]] std::string read_id(const admin_api::Field& body) const;
};

/// What the parties under /parties have in common: a behaviour each, and a memory of answers.
class FrontDesk final : public Party {
 public:
  static constexpr std::size_t max_answers = 100'000;
  static constexpr std::size_t max_behaviours = 1'000;

  explicit FrontDesk(switching::Reactor& reactor) : agenda_(reactor) {}

  /// PUT /parties/NAME/behaviour
  Action read(std::string_view route, const admin_api::Field& body) override;

  [[nodiscard]] Behaviour behaviour_of(const std::string& party) const;
  /// Acts each time that it is asked, as the party behaves.
  [[nodiscard]] Action each_time(const Call& call, Act act);
  /// Likewise, but a request that comes again gets its first success and has no effect.
  [[nodiscard]] Action once(const Call& call, const std::string& id, Act act);

 private:
  Agenda agenda_;
  Recent<Behaviour> behaviours_{max_behaviours};
  Recent<admin_api::Success> answers_{max_answers};
};

}  // namespace app::sandbox
