#include "app/demo/day.hpp"

#include <fmt/ostream.h>

#include <sstream>

#include "app/demo/chip_card.hpp"
#include "app/import_commands.hpp"
#include "base/money.hpp"
#include "base/pan.hpp"
#include "base/time.hpp"

namespace app {
namespace {

using iso8583::Message;

constexpr std::string_view travel_pan = "4000000000000010";
constexpr std::string_view frozen_pan = "4000000000000028";
constexpr std::string_view chip_pan = "4000000000000036";

std::string sample_cards() {
  const std::string expiry =
      base::format_instant(base::wall_clock() + std::chrono::years(3)).substr(2, 2) + "12";
  return fmt::format(
      "pan,expiry,currency,balance,holder,status\n"
      "{1},{0},MZN,5000.00,Everyday card,active\n"
      "{2},{0},MZN,20000.00,Travel card,active\n"
      "{3},{0},MZN,750.00,Frozen card,frozen\n"
      "{4},{0},MZN,3000.00,Chip card,active\n",
      expiry, demo_pan, travel_pan, frozen_pan, chip_pan);
}

std::string in_words(std::string_view code) {
  if (code == "51") return "declined, not enough funds";
  if (code == "55") return "declined, wrong PIN";
  if (code == "61") return "declined, over a limit";
  if (code == "82") return "declined, bad chip data";
  return code == "62" ? "declined, restricted card" : "accepted";
}

/// Stops at its first failure, and keeps it.
class Narrator {
 public:
  Narrator(ApiClient& api, Processor& processor, std::ostream& out)
      : api_(api), processor_(processor), out_(out) {}

  void load_cards() {
    std::istringstream file(sample_cards());
    std::ostringstream rows;
    std::ostringstream errors;
    if (cards_import({{.json = true}, "-"}, api_, {file, rows, errors}) != ExitStatus::done) {
      outcome_ = base::fail(base::ErrorCode::unavailable, "the sample cards", errors.str());
      return;
    }
    out_ << "Loaded four sample cards:\n";
    std::istringstream lines(rows.str());
    for (const std::string_view pan : {demo_pan, travel_pan, frozen_pan, chip_pan}) {
      std::string line;
      std::getline(lines, line);
      imported_[std::string(pan)] = parse_object(line).value_or(boost::json::object());
      show_balances(pan);
    }
  }

  /// Returns the message, for those that follow it.
  Message tell(std::string_view story, const Message& message,
               std::string_view expected_code = "00") {
    if (!outcome_) return message;
    const auto reply = processor_.ask(message);
    if (!reply) {
      outcome_ = base::fail(reply);
      return message;
    }
    const std::string_view code = reply->get(39);
    if (code != expected_code) {
      outcome_ = base::fail(base::ErrorCode::invalid_value, std::string(story),
                            fmt::format("the response code is {}, not {}", code, expected_code));
      return message;
    }
    const bool approved = reply->has(38) && message.mti()[2] == '0';
    fmt::print(out_, "\n{}\n  {} -> {}, code {}: {}\n", story, message.mti(), reply->mti(), code,
               approved ? fmt::format("approved as {}", reply->get(38)) : in_words(code));
    show_balances(message.get(2));
    return message;
  }

  /// Runs a step that is not a message.
  void arrange(const std::function<base::Result<>(ApiClient&)>& step) {
    if (outcome_) outcome_ = step(api_);
  }

  /// Prints what the first rule of the newest transaction says.
  base::Result<> explain() {
    const auto text_at = [](const boost::json::value& reply, std::string_view pointer) {
      boost::json::error_code absent;
      const boost::json::value* found = reply.find_pointer(pointer, absent);
      return std::string(found != nullptr && found->is_string() ? found->get_string() : "");
    };
    return api_.get("/v1/transactions?limit=1")
        .and_then([&](const boost::json::object& list) {
          return api_.get("/v1/transactions/" + text_at(list, "/data/0/id") + "/explanation");
        })
        .map([&](const boost::json::object& reply) {
          fmt::print(out_, "  why: {}\n", text_at(reply, "/events/0/rules/0/explanation"));
        });
  }

  [[nodiscard]] std::string id_of(std::string_view pan, std::string_view member) {
    return std::string(text_in(imported_[std::string(pan)], member));
  }
  [[nodiscard]] const base::Result<>& outcome() const { return outcome_; }

 private:
  void show_balances(std::string_view pan) {
    const auto wallet = api_.get("/v1/wallets/" + id_of(pan, "wallet_id"));
    if (!wallet) {
      outcome_ = base::fail(wallet);
      return;
    }
    const auto amount = [&](std::string_view name) {
      return base::format_money(
          {static_cast<std::int64_t>(count_in(*wallet, name)), base::Currency::mzn});
    };
    fmt::print(out_, "  card {}: posted {}, held {}, available {}\n", base::mask_pan(pan),
               amount("posted"), amount("held"), amount("available"));
  }

  ApiClient& api_;
  Processor& processor_;
  std::ostream& out_;
  std::map<std::string, boost::json::object> imported_;
  base::Result<> outcome_;
};

void play_everyday_card(Narrator& day, Processor& processor) {
  Message groceries = day.tell("A shop asks for MZN 1250.00. It is held until the purchase clears.",
                               processor.request("0100", demo_pan, 125'000));
  groceries.set_mti("0101");
  day.tell("The reply is lost, so the network repeats it: the same answer, and still one hold.",
           groceries);
  day.tell("Another shop asks for MZN 4000.00, more than is available.",
           processor.request("0100", demo_pan, 400'000), "51");
  const Message mistake = day.tell("A cashier rings up MZN 300.00 by mistake.",
                                   processor.request("0100", demo_pan, 30'000));
  day.tell("The terminal reverses it, and its hold is released.",
           processor.follow_up("0420", mistake));
  day.tell("An ATM pays out MZN 500.00, which posts at once.",
           processor.request(
               "0200", demo_pan, 50'000,
               {{3, "010000"}, {18, "6011"}, {43, "ATM BAIXA                MAPUTO       MZ"}}));
}

void play_travel_card(Narrator& day, Processor& processor) {
  const Message room =
      day.tell("A hotel holds MZN 8000.00 for a room.",
               processor.request("0100", travel_pan, 800'000,
                                 {{18, "7011"}, {43, "HOTEL DA PRAIA           PEMBA        MZ"}}));
  day.tell("The guest stays another night: MZN 4000.00 more, on the same hold.",
           processor.follow_up("0100", room, {{4, "000000400000"}}));
  day.tell("At check-out the bill is MZN 11200.00. That posts, and the whole hold is released.",
           processor.follow_up("0220", room, {{4, "000001120000"}}));
  day.tell("A shop abroad asks for USD 20.00, which the network bills as MZN 1278.00.",
           processor.request("0100", travel_pan, 2'000,
                             {{49, "840"},
                              {6, "000000127800"},
                              {51, "943"},
                              {43, "AIRPORT BOOKS            NEW YORK     US"}}));
}

void play_chip_card(Narrator& day, Processor& processor) {
  ChipCard chip(chip_pan);
  const std::string card = day.id_of(chip_pan, "card_id");
  const auto purchase = [&](std::int64_t centavos, const Processor::Fields& fields) {
    return processor.request("0100", chip_pan, centavos, fields);
  };
  day.arrange([&](ApiClient& api) { return chip.enrol(api, card, "2580"); });
  day.tell("The chip card's holder mistypes the PIN at a pharmacy.",
           purchase(70'000, chip.pay(70'000, "2589")), "55");
  const Processor::Fields paid = chip.pay(70'000, "2580");
  day.tell("The second try is right, and so is the chip's cryptogram, for MZN 700.00.",
           purchase(70'000, paid));
  day.tell("A thief sends a copy of that chip data and PIN block as a new purchase.",
           purchase(70'000, paid), "82");

  const boost::json::object rule{{"scope", boost::json::object{{"card_id", card}}},
                                 {"name", "Pocket money"},
                                 {"kind", "velocity"},
                                 {"window", "24h"},
                                 {"max_amount", {{"amount", 50'000}, {"currency", "MZN"}}}};
  day.arrange(
      [&](ApiClient& api) { return api.send("POST", "/v1/rules", rule).map([](auto&&) {}); });
  day.tell("A new rule limits the card to MZN 500.00 in 24 hours. It pays MZN 300.00.",
           purchase(30'000, chip.pay(30'000, "2580")));
  day.tell("Then it tries MZN 250.00 more.", purchase(25'000, chip.pay(25'000, "2580")), "61");
  day.arrange([&](ApiClient& /*api*/) { return day.explain(); });
}

}  // namespace

base::Result<> play_day(ApiClient& api, const net::Endpoint& link, std::ostream& out) {
  auto processor = Processor::connect(link);
  if (!processor) return base::fail(processor);
  Narrator day(api, *processor, out);
  day.load_cards();
  play_everyday_card(day, *processor);
  play_travel_card(day, *processor);
  play_chip_card(day, *processor);
  day.tell("Someone tries the frozen card for MZN 100.00.",
           processor->request("0100", frozen_pan, 10'000), "62");
  return day.outcome();
}

}  // namespace app
