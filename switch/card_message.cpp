#include "switch/card_message.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "switch/card_security.hpp"
#include "switch/mti.hpp"

namespace switching {
namespace {

using issuing::Kind;
using issuing::Operation;

constexpr std::size_t amount_digits = 12;
constexpr std::string_view missing = "it is required";

/// As `substr`, but empty past the end.
std::string_view part(std::string_view text, std::size_t start, std::size_t size) {
  return text.substr(std::min(start, text.size()), size);
}

std::uint64_t number_or_zero(std::string_view text) { return base::parse_digits(text).value_or(0); }

/// Without padding, and empty if it is only zeros.
std::string_view significant(std::string_view text) {
  text = base::trim(text);
  return std::ranges::all_of(text, [](char c) { return c == '0' || c == ' '; }) ? "" : text;
}

/// Field 12 of 1993 starts with a year, which a name leaves out.
std::uint64_t without_year(std::string_view stamp) { return number_or_zero(part(stamp, 2, 10)); }

class CardReader {
 public:
  CardReader(const Profile& profile, const iso8583::Message& message, Kind kind,
             issuing::Request& request)
      : profile_(profile), in_(message), kind_(kind), request_(request), out_(request.message) {}

  base::Result<void, BadField> read(CardData& card) {
    out_ = {};
    request_.late = false;
    read_card(card);
    read_names();
    read_meanings();
    read_amounts();
    read_texts();
    read_country();
    if (!bad_) bad_ = read_security(profile_, in_, card, request_);
    if (bad_) return tl::unexpected(*bad_);
    return {};
  }

 private:
  void refuse(int field, std::string_view cause) {
    if (!bad_) bad_ = BadField{field, cause};
  }

  std::string_view find(const iso8583::FieldPath& path) {
    return in_.has(path.field()) ? path.find(in_, scratch_).value_or("") : "";
  }

  bool is_set(const Flag& flag) { return flag.find(in_, scratch_); }

  void read_card(CardData& card) {
    request_.has_pan = !profile_.processor_id;
    if (profile_.processor_id) {
      const std::string_view id = base::trim(find(*profile_.processor_id));
      if (id.empty() || id.size() > issuing::max_processor_id_bytes) {
        refuse(profile_.processor_id->field(), "it must hold the processor's id for the card");
      }
      card.pan.reset();
      card.processor_id = id;
      request_.last_digits = {};
      return;
    }
    const bool in_track = in_.get(2).empty() && in_.has(35);
    const std::string_view digits =
        in_track ? split_track2(in_.get(35)).pan : base::trim(in_.get(2));
    card.pan = base::Pan::parse(digits);
    if (!card.pan) return refuse(in_track ? 35 : 2, "it must hold a card number of 8 to 19 digits");
    request_.last_digits = digits.substr(digits.size() - 4);
  }

  void read_names() {
    out_.name = read_name(profile_, in_);
    out_.name.kind = kind_;
    if (profile_.repeats_by_local_time && !profile_.is_1993()) {
      out_.repeat_stamp = read_local_time(profile_, in_);
    }
    out_.original = read_original(profile_, in_);
  }

  void read_meanings() {
    const Flags& flags = profile_.flags;
    out_.operation = profile_.operations.find(in_, scratch_);
    if (!in_.has(3) && issuing::is_request(kind_)) refuse(3, missing);
    out_.entry_mode = is_set(flags.ecommerce) ? issuing::EntryMode::ecommerce
                                              : profile_.entry_modes.find(in_, scratch_);
    out_.amendment = is_set(flags.increment)     ? issuing::Amendment::increment
                     : is_set(flags.replacement) ? issuing::Amendment::replacement
                                                 : issuing::Amendment::usual;
    out_.takes_partial_approval = is_set(flags.partial_approval);
    out_.preauthorization = is_set(flags.preauthorization);
    // A reversal's field 39 says why it is sent, not what the merchant was told.
    if (kind_ == Kind::authorization_advice || kind_ == Kind::financial_advice) {
      const std::string_view code = base::trim(in_.get(39));
      out_.declined_by_network = !code.empty() && !profile_.is_approval_code(code);
    }
  }

  /// Zero for blank text.
  std::int64_t amount(int field, std::string_view text) {
    text = base::trim(text);
    if (text.empty()) return 0;
    const auto value = base::parse_digits(text);
    if (value && *value <= base::max_amount) return static_cast<std::int64_t>(*value);
    refuse(field, "it must hold an amount");
    return 0;
  }

  void read_amounts() {
    out_.amount = {amount(4, in_.get(4)), read_currency(in_, 49)};
    if (in_.has(6) && in_.has(51)) out_.billing = {amount(6, in_.get(6)), read_currency(in_, 51)};
    if (issuing::is_reversal(kind_)) return read_partial_reversal();
    if (out_.operation == Operation::balance_inquiry || is_set(profile_.flags.inquiry)) {
      out_.amount.minor_units = 0;
      out_.billing.minor_units = 0;
      return;
    }
    if (!in_.has(4) && !out_.declined_by_network) refuse(4, missing);
    const bool has_currency = out_.amount.currency != base::Currency::none ||
                              out_.billing.currency != base::Currency::none;
    if (!has_currency && out_.amount.minor_units != 0 && issuing::is_request(kind_)) {
      refuse(49, missing);
    }
    read_cashback();
  }

  void read_cashback() {
    constexpr std::size_t block = 20;
    for (std::string_view rest = in_.get(54); rest.size() >= block; rest.remove_prefix(block)) {
      if (rest.substr(2, 2) != "40") continue;
      const std::string_view digits = rest.substr(8, amount_digits);
      if (issuing::is_request(kind_) || base::all_digits(digits))
        out_.cashback = amount(54, digits);
    }
  }

  /// An amount that cannot be read is refused: as zero, it would reverse everything.
  void read_partial_reversal() {
    if (is_set(profile_.flags.partial_reversal)) {
      out_.partial.reversed = out_.amount.minor_units;
      if (out_.partial.reversed == 0) refuse(4, "a partial reversal needs the amount to reverse");
      const std::string_view original = profile_.is_1993() ? in_.get(30) : "";
      out_.amount.minor_units = amount(30, part(original, 0, amount_digits));
      out_.billing = {};
      return;
    }
    if (profile_.is_1993()) return;
    const std::string_view text = in_.get(95);
    out_.partial.remaining = amount(95, part(text, 0, amount_digits));
    // After the settlement amount come two signed fees, or else a billing amount and six zeros.
    const std::string_view billing = part(text, 24, amount_digits);
    if (out_.partial.remaining != 0 && significant(part(text, 36, 6)).empty()) {
      out_.partial.remaining_billing = static_cast<std::int64_t>(number_or_zero(billing));
    }
  }

  void read_texts() {
    const std::string_view category = profile_.is_1993() && in_.has(26) ? in_.get(26) : in_.get(18);
    out_.merchant_category = static_cast<std::uint16_t>(number_or_zero(part(category, 0, 4)));
    out_.reference = significant(in_.get(37));
    out_.approval_code = significant(in_.get(38));
    out_.terminal = base::trim(in_.get(41));
    out_.merchant_id = base::trim(in_.get(42));
    out_.merchant_name = base::trim(in_.get(43));
    if (!profile_.trace_id.empty() && in_.has(profile_.trace_id.front().field())) read_trace_id();
  }

  /// Without its first part there is none: a date alone would match every other transaction.
  void read_trace_id() {
    std::array<char, decltype(out_.trace_id)::capacity> joined{};
    std::size_t size = 0;
    const auto append = [&](char c) {
      if (size < joined.size()) joined[size++] = c;
    };
    for (const iso8583::FieldPath& path : profile_.trace_id) {
      for (const char c : find(path)) {
        constexpr std::string_view hex = "0123456789ABCDEF";
        const auto byte = static_cast<unsigned char>(c);
        const bool binary = path.type() == iso8583::FieldType::binary;
        if (binary) append(hex[byte >> 4U]);
        append(binary ? hex[byte & 0xFU] : c);
      }
      if (significant({joined.data(), size}).empty()) return;
    }
    out_.trace_id = base::trim({joined.data(), size});
  }

  void read_country() {
    for (const iso8583::FieldPath& path : profile_.merchant_country) {
      const std::string_view value = find(path);
      if (value.empty()) continue;
      const std::string text(path.type() == iso8583::FieldType::binary ? base::to_hex(value)
                                                                       : base::trim(value));
      const auto number = base::parse_digits(text);
      out_.merchant_country = number && *number <= 999
                                  ? static_cast<base::Country>(*number)
                                  : base::parse_country(text).value_or(base::Country::none);
      if (out_.merchant_country != base::Country::none) return;
    }
  }

  const Profile& profile_;
  const iso8583::Message& in_;
  Kind kind_;
  issuing::Request& request_;
  issuing::Message& out_;
  std::optional<BadField> bad_;
  iso8583::Scratch scratch_;  // Not initialized: it is large, and mostly unused.
};

}  // namespace

std::uint64_t read_local_time(const Profile& profile, const iso8583::Message& message) {
  if (profile.is_1993()) return without_year(message.get(12));
  if (!message.has(12) || !message.has(13)) return 0;
  return number_or_zero(part(message.get(13), 0, 4)) * 1'000'000 +
         number_or_zero(part(message.get(12), 0, 6));
}

std::optional<issuing::MessageName> read_original(const Profile& profile,
                                                  const iso8583::Message& message) {
  const std::string_view text = message.get(profile.is_1993() ? 56 : 90);
  if (text.empty()) return std::nullopt;
  issuing::MessageName original{
      .stan = static_cast<std::uint32_t>(number_or_zero(part(text, 4, 6))),
      .kind = card_kind(kind_of(part(text, 0, 4), profile.dialect->edition))};
  if (profile.is_1993()) {
    original.sent = without_year(part(text, 10, 12));
    original.acquirer = number_or_zero(part(text, 24, number_or_zero(part(text, 22, 2))));
  } else {
    original.sent = number_or_zero(part(text, 10, 10));
    original.acquirer = number_or_zero(part(text, 20, 11));
  }
  // A field of zeros is filler. It must not turn a purchase into an increment.
  return original != issuing::MessageName{} ? std::optional(original) : std::nullopt;
}

issuing::MessageName read_name(const Profile& profile, const iso8583::Message& message) {
  std::uint64_t sent = profile.is_1993() ? read_local_time(profile, message) : 0;
  if (sent == 0) sent = number_or_zero(part(message.get(7), 0, 10));
  if (sent == 0) sent = read_local_time(profile, message);
  // A dialect may have a longer trace number. Its last digits are the ones that change.
  const std::uint64_t stan = number_or_zero(base::trim(message.get(11))) % 1'000'000'000;
  return {.sent = sent,
          .acquirer = number_or_zero(base::trim(message.get(32))),
          .stan = static_cast<std::uint32_t>(stan)};
}

base::Currency read_currency(const iso8583::Message& message, int field) {
  const std::string_view text = message.get(field);
  if (text.empty()) return base::Currency::none;
  const auto number = base::parse_digits(text);
  if (number && *number <= 999) return static_cast<base::Currency>(*number);
  return base::parse_currency(text).value_or(base::Currency::none);
}

[[gnu::flatten]] base::Result<void, BadField> read_card_message(const Profile& profile,
                                                                const iso8583::Message& message,
                                                                Kind kind, CardData& card,
                                                                issuing::Request& request) {
  return CardReader(profile, message, kind, request).read(card);
}

}  // namespace switching
