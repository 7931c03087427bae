#include "switch/bank_message.hpp"

#include <fmt/core.h>

#include "treasury/partner/outgoing.hpp"
#include "wallets/friendly_id.hpp"
#include "wallets/tables.hpp"

namespace switching {
namespace {

using treasury::partner::BankMessage;
using treasury::partner::Leg;
using treasury::partner::LegState;
using treasury::partner::RepeatKey;

tl::unexpected<BadField> bad_bank_field(int field, std::string_view cause) {
  return tl::unexpected(BadField{field, cause});
}

/// Field 90: an MTI, a trace number, a time and an institution, and then a forwarder.
base::Result<RepeatKey, BadField> read_repeat_key(const LinkSettings& link, BankMessage::Kind kind,
                                                  const iso8583::Message& message) {
  const std::string_view original = message.get(90);
  const auto number = [&](std::size_t from, std::size_t digits) {
    return original.size() < from + digits
               ? 0
               : base::parse_digits(original.substr(from, digits)).value_or(0);
  };
  const issuing::MessageName own = read_name(link.profile, message);
  RepeatKey key{std::string_view(link.name), own.sent, own.stan, own.acquirer};
  if (kind == BankMessage::Kind::request || number(4, 6) == 0) {
    if (key.sent == 0) return bad_bank_field(7, "a transfer needs its time");
    return key;
  }
  key.stan = static_cast<std::uint32_t>(number(4, 6));
  key.sent = number(10, 10);
  if (number(20, 11) != 0) key.institution = number(20, 11);
  if (key.sent == 0) return bad_bank_field(90, "it must have the original's time");
  return key;
}

base::Result<BankMessage, BadField> with_content(BankMessage read, Fingerprinter fingerprint,
                                                 const iso8583::Message& message) {
  const auto amount = base::parse_digits(message.get(4));
  if (!amount || *amount > base::max_amount) return bad_bank_field(4, "a transfer needs an amount");
  read.amount = {static_cast<std::int64_t>(*amount), read_currency(message, 49)};
  if (read.amount.currency == base::Currency::none)
    return bad_bank_field(49, "a transfer needs a currency");
  const auto from = treasury::partner::parse_account(message.get(102));
  const auto to = treasury::partner::parse_account(message.get(103));
  if (!from || !to) return bad_bank_field(from ? 103 : 102, "it must name an account");
  read.is_for_wallet = to->front() == wallets::wallet_letter;
  read.wallet = {wallets::parse_friendly_id(wallets::wallet_letter, *to).value_or(0)};
  read.content = fingerprint(fmt::format("{} {} {}", *from, *to, format_money(read.amount)));
  return read;
}

std::string_view bank_code(const Profile& profile, treasury::partner::Verdict verdict) {
  using enum treasury::partner::Verdict;
  using issuing::Reason;
  const ResponseCodes& codes = profile.response_codes;
  switch (verdict) {
    case approved: return codes.of(Reason::approved);
    case unknown_wallet: return codes.of(Reason::unknown_card);
    case invalid_amount: return codes.of(Reason::invalid_amount);
    case wallet_restricted: return codes.of(Reason::card_frozen);
    case over_limit: return codes.of(Reason::balance_limit);
    case already_reversed: return codes.of(Reason::already_reversed);
    case duplicate_mismatch: return codes.of(Reason::duplicate_mismatch);
    default: return codes.of(Reason::not_permitted);
  }
}

class BankLegs final : public Intents {
 public:
  BankLegs(treasury::partner::Tables& tables, hsm::Keyring keys, std::string institution)
      : tables_(tables), keys_(std::move(keys)), institution_(std::move(institution)) {}

  std::optional<Draft> advance(std::uint64_t intent, RequestEvent event, std::string_view code,
                               tables::Step& step) const override {
    const wallets::TransferId id{intent};
    switch (event) {
      case RequestEvent::ready: mark_sent(tables_, id, step); break;
      case RequestEvent::approved: approve_leg(tables_, id, step); break;
      case RequestEvent::declined: decline_leg(tables_, id, code, step); break;
      case RequestEvent::given_up: give_up_leg(tables_, id, step); break;
      case RequestEvent::reversed: mark_reversed(tables_, id, step); break;
    }
    const Leg& leg = step.at(tables_.legs, id);
    if (!is_open(leg.state)) return std::nullopt;
    return draft_of(leg, step.at(tables_.wallets.transfers, id));
  }

 private:
  [[nodiscard]] Draft draft_of(const Leg& leg, const wallets::Transfer& transfer) const {
    const auto time_of = [](base::Instant sent) { return base::format_stamp(sent).substr(2); };
    const auto account = account_of(keys_, leg);
    base::invariant(account.has_value(), "a stored account was sealed with another key");
    const bool reverses = leg.state == LegState::reversing;
    const treasury::partner::Trace& trace = reverses ? leg.reversal : leg.request;
    Draft draft{
        reverses ? "0420" : "0200",
        {{3, "400000"},
         {4, fmt::format("{:012}", transfer.order.amount)},
         {7, time_of(trace.sent)},
         {11, fmt::format("{:06}", trace.stan)},
         {37, fmt::format("{:012}", leg.id.number % 1'000'000'000'000)},
         {49, fmt::format("{:03}", static_cast<unsigned>(transfer.currency))},
         {102, wallets::format_friendly_id(wallets::wallet_letter, transfer.order.from.number)},
         {103, *account}}};
    if (!institution_.empty()) draft.fields[32] = institution_;
    if (reverses) {
      draft.fields[90] = fmt::format("0200{:06}{}{:0>11}{:011}", leg.request.stan,
                                     time_of(leg.request.sent), institution_, 0);
    }
    return draft;
  }

  treasury::partner::Tables& tables_;
  hsm::Keyring keys_;
  std::string institution_;
};

}  // namespace

base::Result<BankMessage, BadField> read_bank_message(const LinkSettings& link,
                                                      const BankSettings& bank,
                                                      Fingerprinter fingerprint, MessageKind kind,
                                                      const iso8583::Message& message) {
  using Kind = BankMessage::Kind;
  BankMessage read{.kind = kind == MessageKind::financial          ? Kind::request
                           : kind == MessageKind::financial_advice ? Kind::advice
                                                                   : Kind::reversal,
                   .tenant = std::string_view(bank.tenant)};
  const auto key = read_repeat_key(link, read.kind, message);
  if (!key) return base::fail(key);
  read.key = *key;
  const std::string_view code = base::trim(message.get(39));
  if (read.kind == Kind::advice && !code.empty() && !link.profile.is_approval_code(code)) {
    read.kind = Kind::reversal;  // The bank told its customer no.
  }
  if (read.kind != Kind::reversal) return with_content(read, fingerprint, message);
  if (base::parse_digits(message.get(95).substr(0, 12)).value_or(0) != 0) {
    return bad_bank_field(95, "a transfer is reversed only in full");
  }
  return read;
}

TransferWork::TransferWork(issuing::Tables& own_tables, treasury::partner::Tables& own_partner,
                           const BankMessage& read)
    : LinkWork(Task::transfer, own_tables), partner(own_partner), message(read) {
  lane = (message.key.sent * 1'000'000 + message.key.stan) << 1U | 1U;
}

void TransferWork::decide(tables::Step& step) {
  if (is_authentic()) answer = receive(partner, message, step);
}

void TransferWork::write_answer(const Profile& profile, iso8583::Message& reply) const {
  write_reply(address, bank_code(profile, answer.verdict), reply);
  if (answer.verdict == treasury::partner::Verdict::approved &&
      message.kind != BankMessage::Kind::reversal) {
    reply.set(28, fmt::format("D{:08}", answer.charge));
  }
}

std::shared_ptr<const Intents> bank_legs(treasury::partner::Tables& tables,
                                         const hsm::Keyring& keys, const BankSettings& bank) {
  return std::make_shared<BankLegs>(tables, keys, bank.institution);
}

}  // namespace switching
