#include "switch/acquirer/terminal_message.hpp"

#include "base/text.hpp"

namespace switching {
namespace {

using acquiring::Action;
using issuing::Reason;

Action action_of(MessageKind kind, std::string_view processing_code) {
  const std::string_view type = processing_code.substr(0, 2);
  switch (kind) {
    case MessageKind::authorization: return type == "00" ? Action::preauthorization : Action::none;
    case MessageKind::financial:
      if (type == "02" || type == "22") return Action::cancellation;
      return type == "00" ? Action::sale : type == "20" ? Action::refund : Action::none;
    case MessageKind::financial_advice:
      return type == "00" ? Action::completion : type == "02" ? Action::tip : Action::none;
    case MessageKind::reversal:
    case MessageKind::reversal_advice: return Action::reversal;
    default: return Action::none;
  }
}

bool only_a_network_says(const issuing::Message& said) {
  using enum issuing::EntryMode;
  return said.declined_by_network || said.billing != base::Money{} ||
         said.partial != issuing::PartialAmounts{} || said.entry_mode == ecommerce ||
         said.entry_mode == on_file;
}

/// Field 54 has the tip alone, or the standard's blocks, where its type is 44.
std::optional<std::int64_t> tip_in(std::string_view amounts) {
  constexpr std::size_t block = 20;
  constexpr std::size_t amount_digits = 12;
  std::string_view digits = amounts.size() < block ? base::trim(amounts) : "";
  for (; amounts.size() >= block; amounts.remove_prefix(block)) {
    if (amounts.substr(2, 2) == "44") digits = amounts.substr(block - amount_digits, amount_digits);
  }
  if (digits.empty()) return 0;
  const auto tip = base::parse_digits(digits);
  if (!tip || digits.size() > amount_digits) return std::nullopt;
  return static_cast<std::int64_t>(*tip);
}

/// The nearest response code of 1987 to an action code of 1993.
std::string_view in_1987(std::string_view action_code) {
  constexpr std::pair<std::string_view, std::string_view> codes[] = {
      {"101", "54"}, {"102", "59"}, {"104", "62"}, {"106", "75"}, {"107", "01"}, {"109", "03"},
      {"110", "13"}, {"111", "14"}, {"112", "65"}, {"116", "51"}, {"117", "55"}, {"118", "56"},
      {"119", "57"}, {"120", "58"}, {"121", "61"}, {"122", "63"}, {"123", "65"}, {"125", "78"},
      {"129", "82"}, {"200", "04"}, {"201", "33"}, {"202", "34"}, {"208", "41"}, {"209", "43"},
      {"902", "12"}, {"904", "30"}, {"907", "91"}, {"908", "92"}, {"909", "96"}, {"912", "91"},
      {"914", "25"}, {"916", "63"}};
  for (const auto& [action, response] : codes) {
    if (action == action_code) return response;
  }
  return {};
}

std::string_view code_for(const Profile& profile, const acquiring::Outcome& outcome,
                          bool is_reversal) {
  std::string_view code = outcome.issuers_code.view();
  if (code.size() != 2) code = in_1987(code);
  // The issuer's decline may be an approval in this link's profile.
  const bool passes = !code.empty() && !profile.is_approval_code(code);
  return passes ? code : profile.response_codes.of(outcome.reason, is_reversal);
}

}  // namespace

base::Result<Reason, BadField> read_terminal_message(const Profile& profile, MessageKind kind,
                                                     const iso8583::Message& message,
                                                     CardData& card,
                                                     acquiring::TerminalMessage& out) {
  if (kind == MessageKind::authorization_advice) return Reason::not_for_terminals;
  out.action = action_of(kind, message.get(3));
  if (out.action == Action::none)
    return kind == MessageKind::other ? Reason::unsupported_message : Reason::unsupported_operation;
  if (auto read = read_card_message(profile, message, card_kind(kind), card, out.request); !read)
    return tl::unexpected(read.error());
  const issuing::Message& said = out.request.message;
  out.is_marked_repeat = message.mti()[3] == '1';
  out.time = read_local_time(profile, message);
  if (out.time == 0) out.time = said.name.sent;
  if (out.time == 0)
    return tl::unexpected(BadField{12, "it is required with field 13, unless field 7 is given"});
  const auto tip = tip_in(message.get(54));
  if (!tip) return tl::unexpected(BadField{54, "it must hold the tip"});
  out.tip = *tip;
  if (card.pan) out.place = issuing::bin_place_of(*card.pan);
  if (only_a_network_says(said)) return Reason::not_for_terminals;
  return said.cashback != 0 ? Reason::unsupported_operation : Reason::none;
}

bool is_upload(std::string_view mti) { return mti == "0320" || mti == "0321"; }

acquiring::Batch::Stray read_upload(const Profile& profile, const iso8583::Message& message) {
  const std::uint64_t amount = base::parse_digits(message.get(4)).value_or(0);
  return {read_name(profile, message).stan, base::trim(message.get(37)),
          static_cast<std::int64_t>(std::min<std::uint64_t>(amount, base::max_amount))};
}

bool follows_upload(const iso8583::Message& totals) { return totals.get(3).starts_with("96"); }

base::InlineString<12> read_ksn(const TerminalSettings& settings, const iso8583::Message& message) {
  if (!settings.ksn || !message.has(settings.ksn->field())) return {};
  iso8583::Scratch scratch;
  const std::string_view value = settings.ksn->find(message, scratch).value_or("");
  std::string bytes = settings.ksn->type() == iso8583::FieldType::binary
                          ? std::string(value)
                          : base::from_hex(base::trim(value)).value_or("");
  // A short one has left out its two bytes of padding.
  if (bytes.size() == 8) bytes.insert(0, 2, '\xFF');
  return bytes.size() <= 12 ? std::string_view(bytes) : "";
}

void write_terminal_answer(const Profile& profile, const ReturnAddress& address,
                           const acquiring::Outcome& outcome, iso8583::Message& reply) {
  write_reply(address, code_for(profile, outcome, address.is_reversal()), reply);
  if (outcome.payment) reply.set(37, acquiring::reference_of(outcome.payment).view());
  if (is_approval(outcome.reason) && !outcome.approval_code.empty())
    reply.set(38, outcome.approval_code.view());
}

void write_session_keys(hsm::KeyForm form, const hsm::SessionKeys& keys, iso8583::Message& reply) {
  constexpr std::size_t check_value_bytes = 3;
  std::string text;
  for (const hsm::ExportedKey* key : {&keys.pin, &keys.mac}) {
    text += form == hsm::KeyForm::tr31
                ? key->encrypted
                : base::to_hex(key->encrypted + key->check_value.substr(0, check_value_bytes));
  }
  reply.set(48, text);
}

}  // namespace switching
