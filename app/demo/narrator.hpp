#pragma once

#include <iosfwd>
#include <span>

#include "app/api_client.hpp"
#include "app/command.hpp"
#include "app/demo/processor.hpp"

namespace app {

/// Test numbers, of the demo's cards.
inline constexpr std::string_view demo_pan = "4000000000000002";
inline constexpr std::string_view travel_pan = "4000000000000010";
inline constexpr std::string_view frozen_pan = "4000000000000028";
inline constexpr std::string_view chip_pan = "4000000000000036";

struct SampleCard {
  std::string_view pan;
  std::string_view holder;
  std::string_view balance = "0";  ///< In meticais.
  std::string_view status = "active";
};

/// Takes the demo's steps, and tells each in words. It stops at its first failure, and keeps it.
class Narrator {
 public:
  /// A message that the network will present, for this many centavos.
  struct Sale {
    iso8583::Message message;
    std::int64_t billed = 0;
  };
  using Command = std::function<ExitStatus(ApiClient&, const Streams&)>;

  Narrator(ApiClient& api, Processor& processor, std::ostream& out)
      : api_(api), processor_(processor), out_(out) {}

  void load_cards(std::span<const SampleCard> cards);
  /// In place of its wallet's balances, after each message.
  void show_cards_by(std::function<void(std::string_view pan)> show) {
    show_card_ = std::move(show);
  }
  /// Returns the message, for those that follow it.
  iso8583::Message tell(std::string_view story, const iso8583::Message& message,
                        std::string_view expected_code = "00");
  /// Runs a step that is not a message.
  void arrange(const std::function<base::Result<>(ApiClient&)>& step);
  /// Runs one of the program's commands on this input, and shows what it prints.
  void run(std::string_view story, const std::string& input, const Command& command);
  void say(std::string_view line);
  /// Prints what the first rule of the newest transaction says.
  [[nodiscard]] base::Result<> explain();
  void show_all_balances();

  void will_clear(iso8583::Message message, std::int64_t billed) {
    sales_.push_back({std::move(message), billed});
  }
  [[nodiscard]] const std::vector<Sale>& sales() const { return sales_; }
  [[nodiscard]] std::string id_of(std::string_view pan, std::string_view member);
  [[nodiscard]] const base::Result<>& outcome() const { return outcome_; }

 private:
  [[nodiscard]] std::string output_of(std::string_view what, const std::string& input,
                                      const Command& command);
  void show_balances(std::string_view pan);

  ApiClient& api_;
  Processor& processor_;
  std::ostream& out_;
  std::map<std::string, boost::json::object> imported_;
  std::function<void(std::string_view pan)> show_card_;
  std::vector<Sale> sales_;
  base::Result<> outcome_;
};

}  // namespace app
