#include "app/demo/evening.hpp"

#include "app/clearing/day.hpp"
#include "app/clearing/ingest.hpp"
#include "app/statement_commands.hpp"
#include "base/money.hpp"
#include "base/time.hpp"
#include "clearing/files/ipm_writer.hpp"

namespace app {
namespace {

using JsonFields = boost::json::object;

constexpr std::string_view pool_iban = "MZ59000100000011834194157";
constexpr std::string_view float_iban = "MZ59000299999990000000227";

/// 1.5% of a purchase.
std::int64_t interchange_on(const Narrator::Sale& sale) {
  return sale.message.get(3).starts_with("01") ? 0 : sale.billed * 15 / 1000;
}

clearing::IpmMessage presentment_of(const Narrator::Sale& sale) {
  const iso8583::Message& online = sale.message;
  const std::string billed = std::to_string(sale.billed);
  clearing::IpmMessage record{
      "1240",
      {{4, online.get(49) == "943" ? billed : std::string(online.get(4))},
       {5, billed},
       {6, billed},
       {24, "200"},
       {26, std::string(online.get(18))},
       {31, fmt::format("05555556357{}", online.get(37))},
       {50, "943"},
       {51, "943"}},
      {{146, fmt::format("002901943{0:012}943{0:012}", interchange_on(sale))}}};
  for (const int field : {2, 3, 37, 41, 42, 49}) record.fields[field] = online.get(field);
  return record;
}

base::Result<std::string> clearing_file(const Narrator& day, base::Date today) {
  clearing::IpmWriter writer(clearing::TextEncoding::ebcdic);
  base::Result<> written = writer.begin({.type = 1, .date = today, .processor = 12345}, false);
  for (const Narrator::Sale& sale : day.sales()) {
    written = written.and_then([&] { return writer.add(presentment_of(sale)); });
  }
  return written.map([&] {
    writer.end();
    return writer.finish();
  });
}

void accept_fare(Narrator& day) {
  day.arrange([&](ApiClient& api) {
    return api.get("/v1/clearing-exceptions")
        .and_then([&](const JsonFields& queue) {
          return api.send("POST",
                          "/v1/clearing-exceptions/" + text_at(queue, "/data/0/id") + "/accept",
                          {{"reason", "An offline bus fare"}});
        })
        .map([&](const JsonFields& closed) {
          day.say("\nAn operator looks at the fare, and accepts it.\n  why it waited: " +
                  text_at(closed, "/explanation"));
        });
  });
}

base::Date demo_date() { return std::chrono::floor<std::chrono::days>(base::wall_clock()); }

std::string float_statement(std::string_view date, const FloatCredit& credit, std::int64_t net) {
  const auto figure = [](std::int64_t centavos) {
    return base::format_major_units({centavos, base::Currency::mzn});
  };
  std::string file =
      fmt::format("IBAN,{}\nCurrency,MZN\ndate,description,amount,balance\n", float_iban);
  if (credit.centavos != 0) {
    file +=
        fmt::format("{0},OFFRAMP {1},{2},{2}\n", date, credit.reference, figure(credit.centavos));
  }
  return file +
         fmt::format("{},CARD NETWORK,{},{}\n", date, figure(-net), figure(credit.centavos - net));
}

}  // namespace

void clear_sales(Narrator& day, std::string_view story) {
  const auto file = clearing_file(day, demo_date());
  day.arrange([&](ApiClient& /*api*/) { return file.map([](const std::string& /*bytes*/) {}); });
  day.run(story, file.value_or(""), [](ApiClient& api, const Streams& streams) {
    return clearing_ingest({{}, "-"}, api, streams);
  });
}

void pay_net(Narrator& day, const FloatCredit& credit) {
  base::Money net{0, base::Currency::mzn};
  for (const Narrator::Sale& sale : day.sales())
    net.minor_units += sale.billed - interchange_on(sale);
  const std::string date = base::format_date(demo_date());
  const auto account = [](std::string_view iban) {
    return JsonFields{{"holder", "Demo issuer"}, {"iban", iban}};
  };
  const JsonFields pool{
      {"currency", "MZN"},
      {"account", account(pool_iban)},
      {"card_float", JsonFields{{"target", 2'000'000}, {"account", account(float_iban)}}}};
  const JsonFields advice{
      {"date", date}, {"network", "mastercard"}, {"currency", "MZN"}, {"net", net.minor_units}};
  day.arrange([&](ApiClient& api) {
    return api.send("PUT", "/v1/tenants/default/pools", pool)
        .and_then([&](const JsonFields& /*set*/) {
          return api.send("POST", "/v1/network-settlements/advices", advice, "advice");
        })
        .map([](const JsonFields& /*settlement*/) {});
  });
  day.run("The network takes what it is owed from the card float, and the bank's statement comes.",
          float_statement(date, credit, net.minor_units),
          [](ApiClient& api, const Streams& streams) {
            return statements_import({{{}, "-"}}, api, streams);
          });
  day.arrange([&](ApiClient& api) {
    return api.get("/v1/network-settlements").map([&](const JsonFields& list) {
      day.say(fmt::format("  the net of {}, settlement {}: {}", base::format_money(net),
                          text_at(list, "/data/0/reference"),
                          text_at(list, "/data/0/total/status")));
    });
  });
}

void close_day(Narrator& day) {
  day.run("Finance closes the day.", "", [](ApiClient& api, const Streams& streams) {
    return day_close({{}, "today", "default"}, api, streams);
  });
}

void play_evening(Narrator& day) {
  clear_sales(
      day,
      "In the evening the network's clearing file comes. The shop abroad is billed at today's\n"
      "rate, MZN 1290.00, and a bus fare on the frozen card was never authorized.");
  day.show_all_balances();
  accept_fare(day);
  pay_net(day);
  close_day(day);
}

}  // namespace app
