#pragma once

#include <deque>
#include <string>

#include "app/sandbox/front_desk.hpp"

namespace app::sandbox {

/// The SMS gateway, and everybody's phone.
class Phones final : public Party {
 public:
  static constexpr std::size_t max_messages = 10'000;  ///< On all phones. The oldest go.

  explicit Phones(FrontDesk& desk) : desk_(desk) {}

  Action read(std::string_view route, const admin_api::Field& body) override;

  /// `to` is as `read_phone` gives it.
  void deliver(std::string from, std::string to, std::string text);

 private:
  struct Message {
    std::string from;
    std::string to;
    std::string text;
  };

  [[nodiscard]] admin_api::Outcome inbox(std::string_view phone) const;

  FrontDesk& desk_;
  std::deque<Message> messages_;
};

/// An international number, as its digits alone.
[[nodiscard]] std::string read_phone(const admin_api::Field& field);

}  // namespace app::sandbox
