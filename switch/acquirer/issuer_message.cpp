#include "switch/acquirer/issuer_message.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "switch/card_message.hpp"
#include "switch/reconciliation.hpp"

namespace switching {
namespace {

using acquiring::Outgoing;
using acquiring::Topic;
using issuing::Kind;
using issuing::Reason;

bool is_among(std::string_view code, std::initializer_list<std::string_view> codes) {
  return std::ranges::count(codes, code) != 0;
}

/// Empty if it is not a code at all.
std::string_view code_in(const iso8583::Message& reply) {
  const std::string_view code = base::trim(reply.get(39));
  const auto is_plain = [](char c) { return base::is_digit(c) || (c >= 'A' && c <= 'Z'); };
  return code.size() <= acquiring::IssuersCode::capacity && std::ranges::all_of(code, is_plain)
             ? code
             : "";
}

/// Position 7 of the POS data code.
char input_mode_of(const CardReading& card) {
  switch (card.entry_mode) {
    case issuing::EntryMode::manual: return '6';
    case issuing::EntryMode::stripe:
    case issuing::EntryMode::fallback: return '2';
    case issuing::EntryMode::chip: return '5';
    case issuing::EntryMode::contactless: return card.chip.empty() ? 'A' : 'M';
    default: return '0';
  }
}

class Writer {
 public:
  Writer(const Profile& profile, const IssuerSettings& issuer, iso8583::Message& out)
      : profile_(profile), issuer_(issuer), out_(out) {}

  /// An empty value, or a field that the dialect lacks, is left out.
  void set(int field, std::string_view value) {
    if (!value.empty() && profile_.dialect->find(field) != nullptr) out_.set(field, value);
  }

  void set(const std::optional<iso8583::FieldPath>& path, std::string_view value) {
    if (path && path->is_whole_field()) set(path->field(), value);
  }

  void begin(std::string_view mti, const acquiring::Trace& trace) {
    const std::string stamp = base::format_stamp(trace.sent);
    const std::string_view time = stamp;
    out_.reset();
    out_.set_mti(mti);
    set(7, time.substr(2));
    out_.set_number(11, trace.stan, 6);
    set(12, profile_.is_1993() ? time : time.substr(6));
    if (!profile_.is_1993()) set(13, time.substr(2, 4));
    set(32, issuer_.acquirer_id);
  }

  void write_card_message(const Outgoing& message, std::string_view pan, bool is_repeat) {
    const acquiring::Acceptor& acceptor = message.acceptor;
    begin(mti_of(message.kind, is_repeat), message.trace);
    set(2, pan);
    set(3, message.is_refund ? "200000" : "000000");
    out_.set_number(4, static_cast<std::uint64_t>(message.amount.minor_units), 12);
    set_number(profile_.is_1993() ? 26 : 18, acceptor.category, 4);
    set_number(19, static_cast<unsigned>(acquiring::acceptors_country), 3);
    set(37, acquiring::reference_of(message.reference).view());
    set(41, acceptor.terminal.view());
    set(42, acceptor.merchant.view());
    set(43, name_and_place(profile_, acceptor));
    set_number(49, static_cast<unsigned>(message.amount.currency), 3);
    if (profile_.is_1993()) {
      set(24, function_of(message));
    } else {
      set(25, message.kind == Kind::authorization ? "06" : "00");
    }
  }

  void write_original(const Outgoing& message) {
    const std::string name =
        fmt::format("{}{:06}", mti_of(message.original_kind, false), message.original.stan);
    const std::string stamp = base::format_stamp(message.original.sent);
    const std::string& acquirer = issuer_.acquirer_id;
    set(38, message.approval_code.view());
    if (profile_.is_1993()) {
      set(56, fmt::format("{}{}{:02}{}", name, stamp, acquirer.size(), acquirer));
    } else {
      set(90, fmt::format("{}{}{:0>11}{:011}", name, stamp.substr(2), acquirer, 0));
    }
    if (!is_reversal(message.kind)) return set(39, profile_.response_codes.of(Reason::approved));
    if (profile_.is_1993()) return set(25, message.is_timeout ? "4021" : "4000");
    set(39, message.is_timeout ? "68" : "17");
  }

  void write_date(base::Date date) {
    const std::string stamp = base::format_stamp(date);
    profile_.is_1993() ? set(28, stamp.substr(0, 6)) : set(15, stamp.substr(2, 4));
  }

  void set_number(int field, std::uint64_t value, std::size_t digits) {
    if (profile_.dialect->find(field) != nullptr) out_.set_number(field, value, digits);
  }

 private:
  [[nodiscard]] std::string mti_of(Kind kind, bool is_repeat) const {
    return {profile_.is_1993() ? '1' : '0', class_of(kind), is_request(kind) ? '0' : '2',
            is_repeat ? '1' : '0'};
  }

  static std::string_view function_of(const Outgoing& message) {
    switch (message.kind) {
      case Kind::authorization: return "101";
      case Kind::financial: return "200";
      case Kind::financial_advice: return message.keeps_amount ? "201" : "202";
      default: return "400";
    }
  }

  const Profile& profile_;
  const IssuerSettings& issuer_;
  iso8583::Message& out_;
};

}  // namespace

CardReading::CardReading(const Profile& terminals, const iso8583::Message& message,
                         issuing::EntryMode mode)
    : entry_mode(mode),
      entry_code(message.get(22)),
      sequence_number(message.get(23)),
      expiry(message.get(14)),
      track2(message.get(35)),
      track1(message.get(45)) {
  iso8583::Scratch scratch;
  const auto find = [&](const std::optional<iso8583::FieldPath>& path) {
    return path ? path->find(message, scratch).value_or("") : "";
  };
  cvv2 = hsm::Secret<4>(base::trim(find(terminals.security.cvv2)));
  chip = find(terminals.chip_data);
}

char class_of(Kind kind) { return is_reversal(kind) ? '4' : is_financial(kind) ? '2' : '1'; }

char class_of(const acquiring::Advice& advice) {
  return advice.topic == Topic::cutover  ? '8'
         : advice.topic == Topic::totals ? '5'
                                         : class_of(advice.message.kind);
}

std::string name_and_place(const Profile& profile, const acquiring::Acceptor& acceptor) {
  if (!profile.is_1993()) return acceptor.name_and_place();
  // The street is empty, and the postal code and the region are blank.
  return fmt::format("{}\\\\{}\\{:13}MOZ", acceptor.name.view(), acceptor.city.view(), "");
}

void write_request(const Profile& profile, const IssuerSettings& issuer, const Outgoing& request,
                   const base::Pan& pan, const CardReading& card, std::string_view pin,
                   iso8583::Message& out) {
  Writer writer(profile, issuer, out);
  writer.write_card_message(request, pan.reveal(), false);
  writer.set(14, card.expiry.reveal());
  writer.set(22, profile.is_1993()
                     ? fmt::format("510101{}{}34C", input_mode_of(card), pin.empty() ? "00" : "13")
                     : card.entry_code.view());
  writer.set(23, card.sequence_number.view());
  writer.set(35, card.track2.reveal());
  writer.set(45, card.track1.reveal());
  writer.set(profile.chip_data, card.chip);
  writer.set(profile.security.cvv2, card.cvv2.reveal());
  const auto& place = profile.security.pin_block;
  if (place)
    writer.set(place,
               place->type() == iso8583::FieldType::binary ? std::string(pin) : base::to_hex(pin));
}

void write_advice(const Profile& profile, const IssuerSettings& issuer,
                  const acquiring::Advice& advice, std::string_view pan, bool is_repeat,
                  iso8583::Message& out) {
  Writer writer(profile, issuer, out);
  if (advice.topic == Topic::cutover) {
    writer.begin(profile.is_1993() ? "1804" : "0800", advice.message.trace);
    writer.set(profile.network_functions.path,
               profile.network_functions.value_of(NetworkFunction::cutover).value_or(""));
    writer.write_date(advice.date);
  } else if (advice.topic == Topic::totals) {
    writer.begin(profile.is_1993() ? "1500" : "0500", advice.message.trace);
    if (profile.is_1993()) writer.set(24, "500");
    writer.write_date(advice.date);
    if (advice.totals.currency != base::Currency::none)
      writer.set_number(50, static_cast<unsigned>(advice.totals.currency), 3);
    write_figures(profile, advice.totals, out);
  } else {
    writer.write_card_message(advice.message, pan, is_repeat);
    writer.write_original(advice.message);
  }
}

bool may_approve(const Profile& profile, const iso8583::Message& reply) {
  const std::string_view code = code_in(reply);
  return profile.is_approval_code(code) || is_among(code, {"00", "08", "10", "11", "16", "87"}) ||
         (code.size() == 3 && code.starts_with("00"));
}

acquiring::IssuersAnswer read_issuers_answer(const Profile& profile, base::Money asked,
                                             const iso8583::Message& reply) {
  const std::string_view code = code_in(reply);
  if (!may_approve(profile, reply)) {
    // In progress, timed out further on, or seen before.
    const bool is_unclear = is_among(code, {"", "09", "68", "94", "911", "913"});
    return {is_unclear ? Reason::issuer_timeout : Reason::declined_by_issuer, code};
  }
  const bool is_whole = profile.is_approval_code(code) &&
                        code != profile.response_codes.of(Reason::partly_approved) &&
                        !is_among(code, {"10", "85", "87", "Y1", "Y3", "002", "006"}) &&
                        (!reply.has(49) || read_currency(reply, 49) == asked.currency) &&
                        (!reply.has(4) || base::parse_digits(reply.get(4)) ==
                                              static_cast<std::uint64_t>(asked.minor_units));
  if (!is_whole) return {Reason::issuer_timeout, code};
  return {Reason::approved, code, base::trim(reply.get(38))};
}

acquiring::Acknowledgement read_acknowledgement(const Profile& profile, Topic topic,
                                                const iso8583::Message& reply) {
  const ResponseCodes& codes = profile.response_codes;
  const std::string_view code = code_in(reply);
  acquiring::Acknowledgement answer{.code = code};
  if (topic == Topic::cutover || topic == Topic::totals) {
    // A peer that does not know the message will not learn it from a repeat.
    const bool is_unknown = code == codes.of(Reason::unsupported_message);
    answer.is_final = is_unknown || accepts_network_request(profile, reply);
    if (topic == Topic::cutover) return answer;
    answer.is_final = answer.is_final ||
                      is_among(code, {codes.in_balance.view(), codes.out_of_balance.view(), "95"});
    answer.is_in_balance = !profile.is_1993() && reply.has(66) ? reply.get(66) == "1"
                                                               : code == codes.in_balance.view();
    answer.net = read_net(reply);
    return answer;
  }
  const bool reverses = topic == Topic::reversal;
  answer.is_final =
      profile.is_approval_code(code) ||
      is_among(code, {codes.of(Reason::advice_accepted, reverses), "400", "900", "901"}) ||
      (reverses && is_among(code, {codes.of(Reason::original_not_found, true),
                                   codes.of(Reason::nothing_to_reverse, true), "21", "25", "914"}));
  return answer;
}

}  // namespace switching
