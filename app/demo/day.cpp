#include "app/demo/day.hpp"

#include "app/demo/chip_card.hpp"
#include "app/demo/evening.hpp"

namespace app {
namespace {

using iso8583::Message;

void play_everyday_card(Narrator& day, Processor& processor) {
  Message groceries = day.tell("A shop asks for MZN 1250.00. It is held until the purchase clears.",
                               processor.request("0100", demo_pan, 125'000));
  day.will_clear(groceries, 125'000);
  groceries.set_mti("0101");
  day.tell("The reply is lost, so the network repeats it: the same answer, and still one hold.",
           groceries);
  day.tell("Another shop asks for MZN 4000.00, more than is available.",
           processor.request("0100", demo_pan, 400'000), "51");
  const Message mistake = day.tell("A cashier rings up MZN 300.00 by mistake.",
                                   processor.request("0100", demo_pan, 30'000));
  day.tell("The terminal reverses it, and its hold is released.",
           processor.follow_up("0420", mistake));
  const Message cash = day.tell(
      "An ATM pays out MZN 500.00, which posts at once.",
      processor.request(
          "0200", demo_pan, 50'000,
          {{3, "010000"}, {18, "6011"}, {43, "ATM BAIXA                MAPUTO       MZ"}}));
  day.will_clear(cash, 50'000);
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
  day.will_clear(room, 1'120'000);
  const Message books =
      day.tell("A shop abroad asks for USD 20.00, which the network bills as MZN 1278.00.",
               processor.request("0100", travel_pan, 2'000,
                                 {{49, "840"},
                                  {6, "000000127800"},
                                  {51, "943"},
                                  {43, "AIRPORT BOOKS            NEW YORK     US"}}));
  day.will_clear(books, 129'000);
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
  const Message medicine =
      day.tell("The second try is right, and so is the chip's cryptogram, for MZN 700.00.",
               purchase(70'000, paid));
  day.will_clear(medicine, 70'000);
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
  day.load_cards(std::to_array<SampleCard>({{demo_pan, "Everyday card", "5000.00"},
                                            {travel_pan, "Travel card", "20000.00"},
                                            {frozen_pan, "Frozen card", "750.00", "frozen"},
                                            {chip_pan, "Chip card", "3000.00"}}));
  play_everyday_card(day, *processor);
  play_travel_card(day, *processor);
  play_chip_card(day, *processor);
  day.tell("Someone tries the frozen card for MZN 100.00.",
           processor->request("0100", frozen_pan, 10'000), "62");
  day.will_clear(processor->request("0100", frozen_pan, 4'000), 4'000);
  play_evening(day);
  return day.outcome();
}

}  // namespace app
