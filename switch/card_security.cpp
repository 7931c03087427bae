#include "switch/card_security.hpp"

#include "iso8583/tlv.hpp"

namespace switching {
namespace {

using issuing::Check;

constexpr iso8583::Tag track2_tag = 0x57;
constexpr iso8583::Tag sequence_number_tag = 0x5F34;
constexpr iso8583::Tag cryptogram_type_tag = 0x9F27;
constexpr iso8583::Tag transaction_type_tag = 0x9C;
constexpr iso8583::Tag issuer_authentication_tag = 0x91;
constexpr std::size_t expiry_size = 4;
constexpr std::size_t service_code_size = 3;

std::string_view after(std::string_view text, std::size_t start) {
  return text.substr(std::min(start, text.size()));
}

/// The number, ^, the name, ^, and then as in track 2.
std::string_view rest_of_track1(std::string_view text) {
  const std::size_t name_end = text.find('^', text.find('^') + 1);
  return name_end == std::string_view::npos ? std::string_view() : text.substr(name_end + 1);
}

std::uint32_t mark_of(const hsm::ChipData& chip) {
  std::uint32_t folded = 0;
  unsigned shift = 0;
  for (const char byte : chip.cryptogram()) {
    folded ^= std::uint32_t{static_cast<std::uint8_t>(byte)} << (shift ^= 8U);
  }
  return std::max<std::uint32_t>(std::uint32_t{chip.counter().value_or(0)} << 16U | folded, 1);
}

class SecurityReader {
 public:
  SecurityReader(const Profile& profile, const iso8583::Message& message, CardData& card,
                 issuing::Request& request)
      : profile_(profile),
        fields_(profile.security),
        in_(message),
        card_(card),
        evidence_(card.evidence),
        request_(request) {}

  std::optional<BadField> read() {
    request_.checks = {};
    request_.discretionary_digits = 0;
    request_.chip = {};
    request_.expiry = static_cast<issuing::Expiry>(
        base::parse_digits(in_.get(14).substr(0, expiry_size)).value_or(0));
    card_.token.reset();
    if ((in_.fields() & fields_.all).empty()) return std::nullopt;

    evidence_ = {.pan = card_.pan};
    read_pin();
    read_chip();
    read_track();
    read_cvv2();
    read_token();
    read_processor_results();
    return issuing::is_request(request_.message.name.kind) ? bad_ : std::nullopt;
  }

 private:
  void refuse(const iso8583::FieldPath& path, std::string_view cause) {
    if (!bad_) bad_ = BadField{path.field(), cause};
  }

  std::string_view find(const std::optional<iso8583::FieldPath>& path) {
    return path && in_.has(path->field()) ? path->find(in_, scratch_).value_or("") : "";
  }

  /// A field that is not binary has them in hex. Empty if it is blank, or is not hex.
  std::string_view find_bytes(const iso8583::FieldPath& path) {
    const std::string_view value = path.find(in_, scratch_).value_or("");
    if (path.type() == iso8583::FieldType::binary || value.empty()) return value;
    const std::string_view hex = base::trim(value);
    decoded_ = base::from_hex(hex).value_or("");
    if (decoded_.empty() && !hex.empty()) refuse(path, "it must be in hex");
    return decoded_;
  }

  void read_pin() {
    if (!fields_.pin_block) return;
    const std::string_view block = find_bytes(*fields_.pin_block);
    if (block.empty()) return;
    request_.checks.pin = Check::not_checked;
    if (block.size() != (fields_.pin_format == hsm::PinFormat::iso4 ? 16 : 8)) {
      return refuse(*fields_.pin_block, "it is not the size of the link's PIN blocks");
    }
    evidence_.pin = {fields_.pin_key, fields_.pin_format, hsm::Secret<16>(block)};
    if (!fields_.ksn) return;
    const std::string_view ksn = find_bytes(*fields_.ksn);
    const bool is_aes = fields_.pin_format == hsm::PinFormat::iso4;
    if (is_aes ? ksn.size() != 12 : ksn.size() != 8 && ksn.size() != 10) {
      return refuse(*fields_.ksn, "it must hold a key serial number: 8 or 10 bytes, or 12 for AES");
    }
    // A short one has left out its two bytes of padding.
    const std::string whole = std::string(ksn.size() == 8 ? "\xFF\xFF" : "").append(ksn);
    evidence_.pin.ksn = std::string_view(whole);
  }

  /// False if it is malformed.
  bool take_elements(std::string_view bytes, std::size_t depth) {
    for (iso8583::TlvReader reader(bytes); !reader.done();) {
      const auto element = reader.next();
      if (!element) return false;
      if (iso8583::is_template(element->tag)) {
        if (depth == iso8583::max_tlv_depth || !take_elements(element->value, depth + 1))
          return false;
      } else if (element->tag == track2_tag) {
        chip_track_ = base::to_hex(element->value);
      } else if (element->tag == sequence_number_tag) {
        take_sequence_number(base::to_hex(element->value));
      } else if (element->tag == cryptogram_type_tag) {
        chip_declined_ = !element->value.empty() && (element->value[0] & 0xC0) == 0;
      } else {
        evidence_.chip.take(element->tag, element->value);
      }
    }
    return true;
  }

  void take_sequence_number(std::string_view digits) {
    const auto number = base::parse_digits(digits);
    if (number && *number <= 99) psn_ = static_cast<std::uint8_t>(*number);
  }

  void read_chip() {
    if (!profile_.chip_data || in_.get(profile_.chip_data->field()).empty()) return;
    const iso8583::FieldPath& path = *profile_.chip_data;
    take_sequence_number(in_.get(23));
    const auto chip = path.find(in_, scratch_);
    const bool readable = chip ? take_elements(*chip, 0)
                               : check_subfields(*profile_.dialect, in_, path.field()).has_value();
    if (!readable) refuse(path, "the chip data is not BER-TLV");
    if (!evidence_.chip.has_cryptogram()) return;
    request_.checks.cryptogram = Check::not_checked;
    const hsm::ChipData& data = evidence_.chip;
    const bool is_refund = data.value(transaction_type_tag) == "\x20";
    request_.chip = {data.amount(), data.counter().value_or(0), psn_,
                     !chip_declined_ && !is_refund};
    if (issuing::is_request(request_.message.name.kind)) request_.message.chip_mark = mark_of(data);
  }

  void read_track() {
    std::string_view rest = !in_.get(35).empty()   ? split_track2(in_.get(35)).rest
                            : !chip_track_.empty() ? split_track2(chip_track_).rest
                                                   : rest_of_track1(in_.get(45));
    rest = rest.substr(0, rest.find_first_of("?F"));
    if (request_.expiry == 0) {
      request_.expiry =
          static_cast<issuing::Expiry>(base::parse_digits(rest.substr(0, expiry_size)).value_or(0));
    }
    const std::string_view discretionary = base::trim(after(rest, expiry_size + service_code_size));
    if (discretionary.empty()) return;
    evidence_.service_code = rest.substr(expiry_size, service_code_size);
    evidence_.discretionary_data = decltype(evidence_.discretionary_data)(discretionary);
    request_.discretionary_digits =
        static_cast<std::uint8_t>(evidence_.discretionary_data.reveal().size());
    request_.checks.cvv = Check::not_checked;
  }

  void read_cvv2() {
    const std::string_view digits = base::trim(find(fields_.cvv2));
    if (digits.empty()) return;
    evidence_.cvv2 = decltype(evidence_.cvv2)(digits);
    request_.checks.cvv2 = Check::not_checked;
  }

  void read_token() {
    const std::string_view digits = base::trim(find(fields_.device_token));
    if (digits.empty() || !fields_.device_token) return;
    card_.token = base::Pan::parse(digits);
    if (!card_.token) refuse(*fields_.device_token, "it must hold a token of 8 to 19 digits");
  }

  void read_processor_results() {
    for (const auto& [check, results] : fields_.processor_checks) {
      Check& ours = request_.checks.*check;
      switch (results.find(in_, scratch_)) {
        case CheckResult::passed: ours = Check::passed_by_processor; break;
        case CheckResult::failed: ours = Check::failed_by_processor; break;
        case CheckResult::attempted: ours = Check::attempted_by_processor; break;
        case CheckResult::absent: break;
        case CheckResult::unlisted:
          if (base::trim(find(results.path)).empty()) break;
          ours = Check::not_checked;
          if (check == &issuing::Checks::cvv) request_.discretionary_digits = UINT8_MAX;
      }
    }
  }

  const Profile& profile_;
  const SecurityFields& fields_;
  const iso8583::Message& in_;
  CardData& card_;
  issuing::Evidence& evidence_;
  issuing::Request& request_;
  std::optional<BadField> bad_;
  std::optional<std::uint8_t> psn_;
  bool chip_declined_ = false;
  std::string decoded_;
  std::string chip_track_;
  iso8583::Scratch scratch_;  // Not initialized: it is large, and mostly unused.
};

}  // namespace

Track split_track2(std::string_view text) {
  if (text.starts_with(';')) text.remove_prefix(1);
  const std::size_t separator = std::min(text.find_first_of("=D"), text.size());
  return {text.substr(0, separator), after(text, separator + 1)};
}

[[gnu::flatten]] std::optional<BadField> read_security(const Profile& profile,
                                                       const iso8583::Message& message,
                                                       CardData& card, issuing::Request& request) {
  return SecurityReader(profile, message, card, request).read();
}

hsm::ChipAnswer chip_answer(const Profile& profile, issuing::Reason reason) {
  const bool approved = issuing::is_approval(reason);
  const std::string_view code = profile.response_codes.of(reason);
  if (code.size() == 2) return {approved, code};
  return {approved, approved ? "00" : "05"};
}

void write_chip_reply(const Profile& profile, const hsm::IssuerAuthentication& authentication,
                      iso8583::Message& reply) {
  if (authentication.empty() || !profile.chip_data || !profile.chip_data->is_whole_field()) return;
  std::string element;
  iso8583::append_tlv(element, issuer_authentication_tag, authentication.view());
  reply.set(profile.chip_data->field(), element);
}

}  // namespace switching
