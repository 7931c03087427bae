#include "app/demo/narrator.hpp"

#include <fmt/ostream.h>

#include <sstream>

#include "app/import_commands.hpp"
#include "base/money.hpp"
#include "base/pan.hpp"
#include "base/time.hpp"

namespace app {
namespace {

std::string sample_file(std::span<const SampleCard> cards) {
  const std::string expiry =
      base::format_instant(base::wall_clock() + std::chrono::years(3)).substr(2, 2) + "12";
  std::string file = "pan,expiry,currency,balance,holder,status\n";
  for (const auto& [pan, holder, balance, status] : cards) {
    file += fmt::format("{},{},MZN,{},{},{}\n", pan, expiry, balance, holder, status);
  }
  return file;
}

std::string in_words(std::string_view code) {
  if (code == "51") return "declined, not enough funds";
  if (code == "55") return "declined, wrong PIN";
  if (code == "61") return "declined, over a limit";
  if (code == "82") return "declined, bad chip data";
  return code == "62" ? "declined, restricted card" : "accepted";
}

}  // namespace

std::string Narrator::output_of(std::string_view what, const std::string& input,
                                const Command& command) {
  std::istringstream in(input);
  std::ostringstream out;
  std::ostringstream errors;
  if (outcome_ && command(api_, {in, out, errors}) != ExitStatus::done) {
    outcome_ = base::fail(base::ErrorCode::unavailable, std::string(what), errors.str());
  }
  return out.str();
}

void Narrator::load_cards(std::span<const SampleCard> cards) {
  std::istringstream lines(
      output_of("the sample cards", sample_file(cards), [](ApiClient& api, const Streams& streams) {
        return cards_import({{.json = true}, "-"}, api, streams);
      }));
  say(fmt::format("Loaded {} sample cards.", cards.size()));
  for (const SampleCard& card : cards) {
    std::string line;
    std::getline(lines, line);
    imported_[std::string(card.pan)] = parse_object(line).value_or(boost::json::object());
  }
  show_all_balances();
}

iso8583::Message Narrator::tell(std::string_view story, const iso8583::Message& message,
                                std::string_view expected_code) {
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

void Narrator::arrange(const std::function<base::Result<>(ApiClient&)>& step) {
  if (outcome_) outcome_ = step(api_);
}

void Narrator::run(std::string_view story, const std::string& input, const Command& command) {
  std::istringstream lines(output_of(story, input, command));
  say(fmt::format("\n{}", story));
  for (std::string line; std::getline(lines, line);) say(line.empty() ? line : "  " + line);
}

void Narrator::say(std::string_view line) {
  if (outcome_) out_ << line << '\n' << std::flush;
}

base::Result<> Narrator::explain() {
  return api_.get("/v1/transactions?limit=1")
      .and_then([&](const boost::json::object& list) {
        return api_.get("/v1/transactions/" + text_at(list, "/data/0/id") + "/explanation");
      })
      .map([&](const boost::json::object& reply) {
        say("  why: " + text_at(reply, "/events/0/rules/0/explanation"));
      });
}

std::string Narrator::id_of(std::string_view pan, std::string_view member) {
  return std::string(text_in(imported_[std::string(pan)], member));
}

void Narrator::show_all_balances() {
  for (const auto& [pan, ids] : imported_) show_balances(pan);
}

void Narrator::show_balances(std::string_view pan) {
  if (show_card_) return show_card_(pan);
  arrange([&](ApiClient& api) {
    return api.get("/v1/wallets/" + id_of(pan, "wallet_id")).map([&](const auto& wallet) {
      const auto amount = [&](std::string_view name) {
        return base::format_money(
            {static_cast<std::int64_t>(count_in(wallet, name)), base::Currency::mzn});
      };
      say(fmt::format("  card {}: posted {}, held {}, available {}", base::mask_pan(pan),
                      amount("posted"), amount("held"), amount("available")));
    });
  });
}

}  // namespace app
