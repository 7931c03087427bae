#include "switch/acquirer/payer_message.hpp"

#include "base/text.hpp"
#include "switch/acquirer/issuer_message.hpp"

namespace switching {
namespace {

using acquiring::PayersMessage;
using Type = PayersMessage::Type;

tl::unexpected<BadField> bad(int field, std::string_view cause) {
  return tl::unexpected(BadField{field, cause});
}

base::Result<acquiring::Address, BadField> read_address(const iso8583::Message& message) {
  if (base::trim(message.get(62)).empty()) {
    if (base::trim(message.get(103)).empty())
      return bad(103, "it must hold a biller code or an entity, unless field 62 has a QR code");
    return acquiring::typed_address(message.get(103), message.get(48));
  }
  auto address = acquiring::read_code(message.get(62));
  if (!address) return bad(62, "it must hold a whole merchant-presented QR code");
  return *std::move(address);
}

base::Result<PayersMessage, BadField> read_about_payment(const Profile& profile, PayersMessage read,
                                                         const iso8583::Message& message) {
  const bool is_partial =
      !profile.is_1993() && base::parse_digits(message.get(95).substr(0, 12)).value_or(0) != 0;
  iso8583::Scratch scratch;
  if (is_partial || profile.flags.partial_reversal.find(message, scratch))
    return bad(profile.is_1993() ? 24 : 95, "a payment is reversed only as a whole");
  const std::uint64_t amount = base::parse_digits(message.get(4)).value_or(0);
  read.amount.minor_units =
      static_cast<std::int64_t>(std::min<std::uint64_t>(amount, base::max_amount));
  const auto original = read_original(profile, message);
  if (!original || original->stan == 0 || original->sent == 0)
    return bad(profile.is_1993() ? 56 : 90, "it must name the payment's trace number and time");
  read.name = {.sent = original->sent,
               .acquirer = original->acquirer != 0 ? original->acquirer : read.name.acquirer,
               .stan = original->stan};
  return read;
}

}  // namespace

std::optional<Type> payers_type_of(MessageKind kind, const iso8583::Message& message) {
  const std::string_view type = message.get(3).substr(0, 2);
  const bool pays = type == "50" || type == "26";
  if (is_reversal(card_kind(kind))) return Type::reversal;
  if (kind == MessageKind::authorization && type == "33") return Type::inquiry;
  if (kind == MessageKind::authorization && type == "38") return Type::status_inquiry;
  if (kind == MessageKind::financial && pays) return Type::payment;
  if (kind == MessageKind::financial_advice && pays) return Type::advice;
  return std::nullopt;
}

base::Result<PayersMessage, BadField> read_payers_message(const Profile& profile, Type type,
                                                          const iso8583::Message& message) {
  PayersMessage read{
      .type = type, .name = read_name(profile, message), .reference = base::trim(message.get(37))};
  if (type == Type::reversal || type == Type::status_inquiry)
    return read_about_payment(profile, std::move(read), message);
  auto address = read_address(message);
  if (!address) return tl::unexpected(address.error());
  read.address = *std::move(address);
  if (type == Type::inquiry) return read;

  const auto amount = base::parse_digits(base::trim(message.get(4)));
  if (!amount || *amount > base::max_amount) return bad(4, "it must hold an amount");
  read.amount = {static_cast<std::int64_t>(*amount), read_currency(message, 49)};
  if (read.amount.currency == base::Currency::none) return bad(49, "it is required");
  if (read.name.sent == 0) return bad(profile.is_1993() ? 12 : 7, "it is required");
  const std::string_view code = base::trim(message.get(39));
  if (type == Type::advice && !code.empty() && !profile.is_approval_code(code)) {
    return bad(39, "an advice must be of a payment that was approved");
  }
  return read;
}

void write_payers_answer(const Profile& profile, const ReturnAddress& address,
                         const acquiring::PayersAnswer& answer, iso8583::Message& reply) {
  write_reply(address, profile.response_codes.of(answer.reason, address.is_reversal()), reply);
  if (!answer.approval_code.empty()) reply.set(38, answer.approval_code.view());
  if (answer.amount.currency != base::Currency::none) {
    reply.set_number(4, static_cast<std::uint64_t>(answer.amount.minor_units), 12);
    reply.set_number(49, static_cast<unsigned>(answer.amount.currency), 3);
  }
  if (const auto& payee = answer.payee) {
    acquiring::Acceptor shown;
    shown.name = std::string_view(
        onboarding::fit_for_code(payee->name, decltype(shown.name)::capacity, payee->biller_code));
    shown.city =
        std::string_view(onboarding::fit_for_code(payee->city, decltype(shown.city)::capacity, ""));
    reply.set(43, name_and_place(profile, shown));
    const int category = profile.is_1993() ? 26 : 18;
    if (profile.dialect->find(category) != nullptr) reply.set(category, payee->mcc);
  }
  if (answer.due && profile.dialect->find(73) != nullptr) {
    reply.set(73, base::format_stamp(*answer.due).substr(0, 6));
  }
}

}  // namespace switching
