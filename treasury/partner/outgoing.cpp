#include "treasury/partner/outgoing.hpp"

#include "base/text.hpp"
#include "wallets/tables.hpp"

namespace treasury::partner {
namespace {

constexpr std::string_view account_context = "partner bank account";

Trace next_trace(Tables& tables, const wallets::Slug& link, tables::Step& step) {
  constexpr std::uint32_t last_stan = 999'999;
  const LastTrace* last = tables.traces.find(link);
  const std::uint32_t stan = (last != nullptr ? last->stan : 0) % last_stan + 1;
  step.put(tables.traces, LastTrace{link, stan});
  return {stan, step.now()};
}

void close_leg(Tables& tables, Leg leg, LegState state, tables::Step& step) {
  leg.state = state;
  step.put(tables.legs, leg);
  step.erase(tables.open_legs, OpenLeg::Key{leg.id});
}

/// An operator may have released its hold.
bool is_still_held(Tables& tables, const Leg& leg, tables::Step& step) {
  return step.at(tables.wallets.transfers, leg.id).status == wallets::TransferStatus::pending;
}

void release_leg(Tables& tables, const Leg& leg, LegState state, std::string_view cause,
                 tables::Step& step) {
  if (is_still_held(tables, leg, step)) {
    base::invariant(wallets::fail_transfer(tables.wallets, leg.id, cause, step).has_value(),
                    "a hold can always be released");
  }
  close_leg(tables, leg, state, step);
}

}  // namespace

std::optional<std::string> parse_account(std::string_view text) {
  std::string bare = base::to_upper(text);
  std::erase_if(bare, [](char c) { return c == ' ' || c == '.' || c == '-'; });
  const auto fits = [](char c) { return base::is_digit(c) || (c >= 'A' && c <= 'Z'); };
  if (bare.empty() || bare.size() > max_account_characters || !std::ranges::all_of(bare, fits)) {
    return std::nullopt;
  }
  return bare;
}

hsm::Sealed seal_account(const hsm::Keyring& keys, std::string_view account) {
  return keys.seal(account_context, account);
}

base::Result<std::string> account_of(const hsm::Keyring& keys, const Leg& leg) {
  return keys.unseal(account_context, leg.account);
}

base::Result<wallets::TransferId> start_leg(Tables& tables, const NewLeg& asked,
                                            tables::Step& step) {
  constexpr std::int64_t most_in_a_message = 999'999'999'999;
  if (asked.amount > most_in_a_message) {
    return base::fail(base::ErrorCode::limit_exceeded, "amount",
                      "the bank takes at most 12 digits");
  }
  const wallets::Channel& channel = tables.wallets.channels.at(asked.channel);
  const wallets::Order order{
      .flow = wallets::Flow::to_partner_bank,
      .from = wallets::account_of(asked.from),
      .to = ledger::system_account(
          tables.wallets.ledger, {channel.tenant, ledger::Role::fiduciary, channel.currency}, step),
      .amount = asked.amount,
      .channel = channel.id,
      .description = asked.description};
  return wallets::hold_transfer(tables.wallets, order, step).map([&](wallets::TransferId id) {
    const wallets::Slug link(channel.link);
    step.put(tables.legs, Leg{id, link, asked.account});
    step.put(tables.open_legs, OpenLeg{{id}, link});
    return id;
  });
}

void mark_sent(Tables& tables, wallets::TransferId id, tables::Step& step) {
  Leg leg = step.at(tables.legs, id);
  if (leg.state != LegState::waiting) return;
  if (!is_still_held(tables, leg, step)) return close_leg(tables, leg, LegState::unsent, step);
  leg.state = LegState::sent;
  leg.request = next_trace(tables, leg.link, step);
  step.put(tables.legs, leg);
}

void approve_leg(Tables& tables, wallets::TransferId id, tables::Step& step) {
  const Leg leg = step.at(tables.legs, id);
  if (leg.state != LegState::sent) return;
  if (wallets::complete_transfer(tables.wallets, id, step)) {
    return close_leg(tables, leg, LegState::approved, step);
  }
  // The money is no longer there to pay with, so the bank must take its side back.
  step.undo();
  give_up_leg(tables, id, step);
}

void decline_leg(Tables& tables, wallets::TransferId id, std::string_view code,
                 tables::Step& step) {
  const Leg leg = step.at(tables.legs, id);
  if (leg.state != LegState::sent) return;
  release_leg(tables, leg, LegState::declined,
              fmt::format("the bank declined it with code {}", base::printable(code)), step);
}

void give_up_leg(Tables& tables, wallets::TransferId id, tables::Step& step) {
  Leg leg = step.at(tables.legs, id);
  if (leg.state == LegState::waiting) {
    return release_leg(tables, leg, LegState::unsent,
                       "the bank could not be reached, and nothing was sent", step);
  }
  if (leg.state != LegState::sent) return;
  leg.state = LegState::reversing;
  leg.reversal = next_trace(tables, leg.link, step);
  step.put(tables.legs, leg);
}

void mark_reversed(Tables& tables, wallets::TransferId id, tables::Step& step) {
  const Leg leg = step.at(tables.legs, id);
  if (leg.state != LegState::reversing) return;
  release_leg(tables, leg, LegState::reversed,
              "the bank gave no clear answer in time, and has reversed it", step);
}

}  // namespace treasury::partner
