#include "iso8583/codec.hpp"
#include "switch/acquirer/issuer_message.hpp"
#include "switch/acquirer/payer_message.hpp"
#include "switch/acquirer/terminal_message.hpp"

// The same bytes as a terminal's message, a payer's and an issuer's reply.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace switching;
  static const Profile profile = default_profile(
      std::make_shared<const iso8583::Dialect>(iso8583::load_dialect("iso87-ascii").value()));
  static iso8583::Message message;
  if (!decode(*profile.dialect, {reinterpret_cast<const char*>(data), size}, message)) return 0;
  const MessageKind kind = kind_of(message.mti(), profile.dialect->edition);
  const auto is_amount = [](std::int64_t amount) {
    return amount >= 0 && amount <= base::max_amount;
  };

  CardData card;
  acquiring::TerminalMessage said;
  if (read_terminal_message(profile, kind, message, card, said) == issuing::Reason::none) {
    base::invariant(kind != MessageKind::authorization_advice && card.pan && said.time != 0 &&
                        is_amount(said.tip) && is_amount(said.request.message.amount.minor_units),
                    "a terminal's message is whole");
  }
  base::invariant(is_amount(read_upload(profile, message).amount), "an upload has an amount");
  if (const auto type = payers_type_of(kind, message)) {
    const auto read = read_payers_message(profile, *type, message);
    base::invariant(!read || is_amount(read->amount.minor_units),
                    "a payer's amount is within bounds");
  }
  const bool is_approved =
      read_issuers_answer(profile, {100, base::Currency::mzn}, message).reason ==
      issuing::Reason::approved;
  base::invariant(!is_approved || may_approve(profile, message), "a late approval is known as one");
  return 0;
}
