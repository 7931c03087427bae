#include "treasury/flows/cash_tokens.hpp"

#include "wallets/iban.hpp"
#include "wallets/wallets.hpp"

namespace treasury {
namespace {

Listing expiry_listing(const Withdrawal& token) {
  const auto second = std::chrono::ceil<std::chrono::seconds>(token.expires).time_since_epoch();
  return {
      {{{List::expiring_tokens, static_cast<std::uint64_t>(second.count())}, {token.id.number}}}};
}

void retire_cash_token(FlowTables& tables, const Withdrawal& token, tables::Step& step) {
  step.erase(tables.live_tokens, token.code);
  step.erase(tables.lists, expiry_listing(token).id);
}

WrongGuesses recent_guesses(FlowTables& tables, const WrongGuesses::Key& key, tables::Step& step) {
  const WrongGuesses* stored = step.find(tables.guesses, key);
  if (stored != nullptr && step.now() < stored->first + guess_window) return *stored;
  return {key, step.now()};
}

std::optional<Withdrawal> token_to_redeem(FlowTables& tables, const Redemption& redemption,
                                          tables::Step& step) {
  const LiveToken* live = step.find(tables.live_tokens, redemption.code);
  if (live == nullptr) return std::nullopt;
  const Withdrawal& token = step.at(tables.withdrawals, live->withdrawal);
  const wallets::Transfer& held = step.at(tables.wallets.transfers, token.transfer);
  const bool fits = held.status == wallets::TransferStatus::pending && step.now() < token.expires &&
                    held.order.channel == redemption.channel &&
                    held.order.amount == redemption.amount;
  return fits ? std::optional(token) : std::nullopt;
}

/// No cash has left yet, so a block since the token was made still counts.
base::Result<WithdrawalId> pay_cash(FlowTables& tables, Withdrawal token,
                                    const Redemption& redemption, tables::Step& step) {
  const wallets::WalletId wallet{
      step.at(tables.wallets.transfers, token.transfer).order.from.number};
  return wallets::check_open(tables.wallets, step.at(tables.wallets.wallets, wallet), "code")
      .and_then([&] { return wallets::complete_transfer(tables.wallets, token.transfer, step); })
      .map([&] {
        token.terminal = redemption.terminal;
        token.partner_reference = redemption.reference;
        step.put(tables.withdrawals, token);
        retire_cash_token(tables, token, step);
        return token.id;
      });
}

base::Result<IssuedToken> repeated_token(FlowTables& tables, WithdrawalId id,
                                         const WithdrawalOrder& order, tables::Step& step) {
  const wallets::Order& first =
      step.at(tables.wallets.transfers, step.at(tables.withdrawals, id).transfer).order;
  if (first.flow == order.flow && first.from == account_of(order.wallet) &&
      first.amount == order.amount && first.description == order.description &&
      (!order.channel || first.channel == order.channel)) {
    return IssuedToken{id};
  }
  return base::fail(base::ErrorCode::invalid_value, "Idempotency-Key",
                    "this key was used for another token");
}

}  // namespace

std::string random_cash_code() {
  constexpr unsigned unbiased = 250;
  std::string code;
  while (code.size() < cash_code_digits) {
    for (const char random : hsm::random_bytes(cash_code_digits - code.size())) {
      const unsigned byte = static_cast<unsigned char>(random);
      if (byte < unbiased) code += static_cast<char>('0' + byte % 10);
    }
  }
  return code;
}

hsm::Digest hash_cash_code(const hsm::Keyring& keys, std::string_view code) {
  return keys.fingerprint("cash token", wallets::compact_account(code)).digest;
}

base::Result<IssuedToken> issue_cash_token(FlowTables& tables, const WithdrawalOrder& order,
                                           const hsm::Digest& code, const hsm::Digest& request,
                                           tables::Step& step) {
  const UsedReference::Key key{.kind = UsedReference::Kind::token_request,
                               .reference = std::string_view(request.data(), request.size())};
  if (const UsedReference* used = step.find(tables.references, key)) {
    return repeated_token(tables, {used->row}, order, step);
  }
  if (step.find(tables.live_tokens, code) != nullptr) {
    return base::fail(base::ErrorCode::unavailable, "", "the random code is in use; try again");
  }
  return hold_withdrawal(tables, order, {.code = code}, step).map([&](WithdrawalId id) {
    Withdrawal token = step.at(tables.withdrawals, id);
    const wallets::ChannelId channel =
        step.at(tables.wallets.transfers, token.transfer).order.channel;
    const std::chrono::minutes life(tables.wallets.channels.at(channel).token_minutes);
    token.expires = step.now() + (life.count() != 0 ? life : usual_token_life);
    step.put(tables.withdrawals, token);
    step.put(tables.live_tokens, LiveToken{code, id});
    step.put(tables.lists, expiry_listing(token));
    step.put(tables.references, UsedReference{key, id.number});
    return IssuedToken{id, true};
  });
}

base::Result<WithdrawalId> redeem_cash_token(FlowTables& tables, const Redemption& redemption,
                                             tables::Step& step) {
  if (!tables.wallets.channels.at(redemption.channel).enabled) {
    return base::fail(base::ErrorCode::invalid_value, "channel_id", "the channel is not enabled");
  }
  std::array counts{
      recent_guesses(tables, {redemption.channel, std::string_view(redemption.terminal)}, step),
      recent_guesses(tables, {redemption.channel}, step)};
  const bool is_terminals = counts[0].count >= max_terminal_guesses;
  if (is_terminals || counts[1].count >= max_channel_guesses) {
    return base::fail(base::ErrorCode::limit_exceeded, is_terminals ? "terminal" : "channel_id",
                      "too many wrong codes; try again at " +
                          base::format_instant(counts[is_terminals ? 0 : 1].first + guess_window));
  }
  if (auto token = token_to_redeem(tables, redemption, step)) {
    return pay_cash(tables, *std::move(token), redemption, step);
  }
  for (WrongGuesses& guesses : counts) {
    ++guesses.count;
    step.put(tables.guesses, guesses);
  }
  return WithdrawalId{};
}

base::Result<> cancel_cash_token(FlowTables& tables, WithdrawalId id, tables::Step& step) {
  const Withdrawal& token = step.at(tables.withdrawals, id);
  if (token.expires == base::Instant{}) {
    return base::fail(base::ErrorCode::conflict, "id", "only a token for cash can be cancelled");
  }
  return wallets::fail_transfer(tables.wallets, token.transfer, "cancelled", step).map([&] {
    retire_cash_token(tables, token, step);
  });
}

void expire_cash_token(FlowTables& tables, WithdrawalId id, tables::Step& step) {
  const Withdrawal& token = step.at(tables.withdrawals, id);
  if (step.find(tables.lists, expiry_listing(token).id) == nullptr) return;
  // It fails only if an operator has released the hold already.
  std::ignore = wallets::fail_transfer(tables.wallets, token.transfer, "expired", step);
  retire_cash_token(tables, token, step);
}

}  // namespace treasury
