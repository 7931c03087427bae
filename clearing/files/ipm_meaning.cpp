#include <fmt/core.h>

#include "base/text.hpp"
#include "clearing/files/ipm_record.hpp"
#include "iso8583/tlv.hpp"

namespace clearing::files {
namespace {

using issuing::Operation;

Kind kind_of_message(std::string_view mti, std::string_view function) {
  if (mti == "1240" && function == "200") return Kind::presentment;
  if (mti == "1240" && (function == "205" || function == "282")) return Kind::second_presentment;
  if (mti == "1442" &&
      (function == "450" || function == "451" || function == "453" || function == "454")) {
    return Kind::chargeback;
  }
  if (mti == "1740") return Kind::fee;
  return mti == "1644" && function == "685" ? Kind::position : Kind::other;
}

Operation operation_of_code(std::uint64_t code) {
  switch (code) {
    case 0: return Operation::purchase;
    case 1:
    case 12:
    case 17: return Operation::cash;
    case 9: return Operation::cashback;
    case 10: return Operation::funding;
    case 11:
    case 18: return Operation::quasi_cash;
    case 20: return Operation::refund;
    case 30: return Operation::balance_inquiry;
    // ISO 8583 keeps 20 to 29 for credits.
    default: return code / 10 == 2 ? Operation::deposit : Operation::unknown;
  }
}

/// By the seventh character of field 22.
issuing::EntryMode entry_mode_of_ipm(std::string_view point_of_service) {
  using enum issuing::EntryMode;
  switch (point_of_service.size() > 6 ? point_of_service[6] : '0') {
    case '1':
    case '6': return manual;
    case '2':
    case 'B': return stripe;
    case 'C':
    case 'F': return chip;
    case 'A':
    case 'M':
    case 'N': return contactless;
    case 'R':
    case 'S':
    case 'T': return ecommerce;
    case '7': return on_file;
    default: return unknown;
  }
}

/// Reads one record. A flaw in what decides who gets how much is a fault, and any other a warning.
class IpmReading {
 public:
  IpmReading(const IpmRecord& in, FileRecord& out, std::vector<IpmFlaw>& warnings)
      : in_(in),
        out_(out),
        facts_(out.item.facts),
        sale_(out.item.presentment.sale),
        warnings_(warnings) {}

  base::Result<void, IpmFlaw> read(const FileHeader& file, MerchantNamer& merchants) {
    read_kind();
    read_programme(file);
    read_references();
    if (facts_.kind == Kind::position) read_position();
    if (facts_.moves_money()) {
      read_card();
      read_direction(file);
      read_amounts();
      read_interchange();
      read_sale();
      read_ids();
      read_merchant(merchants);
      check_extras();
    }
    if (fault_) return tl::unexpected(*std::move(fault_));
    return {};
  }

 private:
  void refuse(IpmFlaw flaw) {
    if (!fault_) fault_ = std::move(flaw);
  }
  void refuse(int field, std::string cause) { refuse(in_.flaw_in_field(field, std::move(cause))); }
  void warn(int field, std::string cause) {
    warnings_.push_back(in_.flaw_in_field(field, std::move(cause)));
  }

  void read_kind() {
    const std::string_view function = in_.field(24);
    if (!base::all_digits(function)) return refuse(24, "it must hold a function code");
    std::array<char, 8> code{};
    std::ranges::copy(in_.mti(), code.begin());
    code[4] = '/';
    std::ranges::copy(function, code.begin() + 5);
    facts_.code = std::string_view(code.data(), code.size());
    facts_.network = Network::mastercard;
    facts_.kind = kind_of_message(in_.mti(), function);
    if (facts_.kind == Kind::other && in_.mti() != "1644") {
      warn(24, fmt::format("{} is not a known message, so it is not posted", facts_.code.view()));
    }
  }

  void read_programme(const FileHeader& file) {
    const std::string_view activity = in_.pds(158);
    const std::string_view product = base::trim(in_.pds(2));
    facts_.product = product.empty() ? base::trim(slice(activity, 0, 3)) : product;
    facts_.designator = base::trim(slice(activity, 10, 2));
    facts_.settlement_date = read_yymmdd(slice(activity, 12, 6)).value_or(file.date);
  }

  void read_references() {
    facts_.arn = significant(in_.field(31));
    facts_.reason_code = significant(in_.field(25));
    facts_.chargeback_reference = significant(in_.field(95));
    facts_.acquirer = base::trim(in_.field(32));
    facts_.originator = base::trim(in_.field(94));
    facts_.point_of_service = in_.field(22);
  }

  /// The position only checks our own sums, so one that cannot be read does not stop the file.
  void read_position() {
    const std::string_view net = in_.pds(396);
    const auto units = base::parse_digits(slice(net, 1));
    const auto currency = read_currency_number(in_.field(in_.has(50) ? 50 : 49));
    if (!units || *units > base::max_amount || !currency || (net[0] != 'C' && net[0] != 'D')) {
      facts_.kind = Kind::other;
      warnings_.push_back(in_.flaw_in_pds(
          396, "a position needs C or D and an amount here, and its currency in field 50"));
      return;
    }
    facts_.is_credit = net[0] == 'C';
    facts_.settlement = {static_cast<std::int64_t>(*units), *currency};
    facts_.billing = facts_.settlement;
  }

  void read_card() {
    const std::string_view digits = base::trim(in_.field(2));
    if (digits.empty()) {
      if (facts_.kind != Kind::fee) warn(2, "the record names no card");
      return;
    }
    out_.pan = base::Pan::parse(digits);
    if (!out_.pan) refuse(2, "it must hold a card number of 8 to 19 digits");
  }

  void read_direction(const FileHeader& file) {
    const std::string_view reversal = base::trim(slice(in_.pds(25), 0, 1));
    facts_.is_reversal = reversal == "R";
    if (!facts_.is_reversal && !reversal.empty()) {
      refuse(in_.flaw_in_pds(25, "it must start with R or a space"));
    }
    const auto code = base::parse_digits(slice(in_.field(3), 0, 2));
    if (!code) return refuse(3, "it must hold a processing code");
    if (facts_.kind == Kind::fee) {
      const auto us = base::parse_digits(slice(file.id, 9, 11));
      is_ours_ = base::parse_digits(in_.field(94)) == us && base::parse_digits(in_.field(93)) != us;
      const bool originator_pays = (*code / 10 == 2) != facts_.is_reversal;
      facts_.is_credit = originator_pays != is_ours_;
      return;
    }
    is_ours_ = facts_.kind == Kind::chargeback;
    facts_.operation = operation_of_code(*code);
    if (facts_.operation == Operation::unknown) {
      warn(3, fmt::format("the processing code {:02} is not known, and is read as a debit", *code));
    }
    facts_.is_credit = pays_us(facts_);
  }

  std::optional<base::Money> money(int amount_field, int currency_field) {
    if (!in_.has(amount_field)) return std::nullopt;
    const auto units = base::parse_digits(in_.field(amount_field));
    const auto currency = read_currency_number(in_.field(currency_field));
    if (units && currency) return base::Money{static_cast<std::int64_t>(*units), *currency};
    if (!units) refuse(amount_field, "it must hold an amount");
    refuse(currency_field, fmt::format("it must hold the currency of field {}", amount_field));
    return std::nullopt;
  }

  void read_amounts() {
    const auto at_merchant = money(4, 49);
    const auto settlement = money(5, 50);
    const auto billing = money(6, 51);
    if (!at_merchant && !settlement && !billing) return refuse(4, "the record has no amount");
    facts_.billing = billing.value_or(settlement.value_or(at_merchant.value_or(base::Money{})));
    facts_.settlement = settlement.value_or(facts_.billing);
    sale_.amount = at_merchant.value_or(facts_.billing);
  }

  void read_interchange() {
    constexpr std::size_t fee_bytes = 36;
    const bool is_turned = is_ours_ != facts_.is_reversal;
    for (std::string_view rest = in_.pds(146); !rest.empty(); rest = slice(rest, fee_bytes)) {
      const std::string_view direction = slice(rest, 2, 2);
      if (rest.size() < fee_bytes || !base::all_digits(rest.substr(6, 30)) ||
          (direction != "19" && direction != "29")) {
        return refuse(in_.flaw_in_pds(146, "each fee must be 36 digits, with direction 19 or 29"));
      }
      const auto is_settled_at = [&](std::size_t at) {
        return read_currency_number(rest.substr(at, 3)) == facts_.settlement.currency;
      };
      const std::size_t at = is_settled_at(21) ? 21 : 6;
      const auto units =
          static_cast<std::int64_t>(base::parse_digits(rest.substr(at + 3, 12)).value_or(0));
      if (is_settled_at(at)) {
        facts_.interchange += (direction == "29") != is_turned ? units : -units;
      } else {
        warnings_.push_back(
            in_.flaw_in_pds(146, "a fee is not in the settlement currency, and is left out"));
      }
    }
  }

  void read_sale() {
    const std::string_view stamp = significant(in_.field(12));
    if (const auto day = read_yymmdd(slice(stamp, 0, 6))) {
      facts_.purchased = *day + read_hhmmss(slice(stamp, 6)).value_or(std::chrono::seconds(0));
    } else if (!stamp.empty()) {
      warn(12, "it does not start with a date as YYMMDD");
    }
    if (facts_.kind == Kind::presentment && in_.field(25) == "1403") {
      facts_.part = issuing::Part::more_follow;
    } else if (facts_.kind == Kind::presentment && in_.field(25) == "1404") {
      facts_.part = issuing::Part::last;
    }
    sale_.entry_mode = entry_mode_of_ipm(in_.field(22));
    constexpr std::size_t extra_bytes = 20;
    for (auto rest = in_.field(54); rest.size() >= extra_bytes; rest.remove_prefix(extra_bytes)) {
      if (rest.substr(2, 2) != "40") continue;
      sale_.cashback =
          static_cast<std::int64_t>(base::parse_digits(rest.substr(8, 12)).value_or(0));
    }
  }

  void read_ids() {
    sale_.reference = significant(in_.field(37));
    sale_.approval_code = significant(in_.field(38));
    // After a flag come the authorization's network reference and its date.
    const std::string_view trace_id = slice(in_.field(63), 1, 13);
    if (!significant(slice(trace_id, 0, 9)).empty()) sale_.trace_id = base::trim(trace_id);
    for (std::string_view rest = in_.field(105); !rest.empty();) {
      const auto size = base::parse_digits(slice(rest, 3, 3));
      if (!size || rest.size() < 6 + *size) return warn(105, "its subelements cannot be read");
      if (rest.starts_with("001"))
        out_.item.presentment.link_id = significant(rest.substr(6, *size));
      rest.remove_prefix(6 + *size);
    }
  }

  /// Field 43 is name\street\city\ and then the postcode, the state and the country.
  void read_merchant(MerchantNamer& merchants) {
    sale_.merchant_category =
        static_cast<std::uint16_t>(base::parse_digits(in_.field(26)).value_or(0));
    sale_.terminal = base::trim(in_.field(41));
    sale_.merchant_id = base::trim(in_.field(42));
    std::string_view rest = in_.field(43);
    std::array<std::string_view, 3> parts;
    for (std::string_view& part : parts) {
      const std::size_t end = rest.find('\\');
      if (end == std::string_view::npos) return merchants.name(sale_, in_.field(43), "", "");
      part = rest.substr(0, end);
      rest.remove_prefix(end + 1);
    }
    merchants.name(sale_, parts[0], parts[2], slice(rest, 13, 3));
  }

  void check_extras() {
    if (const auto chip = iso8583::check_tlv(in_.field(chip_field)); !chip) {
      warn(chip_field,
           fmt::format("the chip data is not valid TLV from its byte {}, and is ignored",
                       chip.error().offset));
    }
    for (std::string_view rest = in_.pds(148); rest.size() >= 4; rest.remove_prefix(4)) {
      const auto currency = read_currency_number(rest.substr(0, 3));
      if (!currency || rest[3] - '0' == exponent(*currency) || !is_known(*currency)) continue;
      warnings_.push_back(in_.flaw_in_pds(
          148, fmt::format("it disagrees with ISO 4217, whose {} decimals for {} are used",
                           exponent(*currency), currency_code(*currency))));
    }
  }

  const IpmRecord& in_;
  FileRecord& out_;
  Facts& facts_;
  issuing::Message& sale_;
  std::vector<IpmFlaw>& warnings_;
  std::optional<IpmFlaw> fault_;
  bool is_ours_ = false;  ///< We are the originator, from whose side directions are written.
};

}  // namespace

base::Result<void, IpmFlaw> read_meaning(const IpmRecord& record, const FileHeader& file,
                                         MerchantNamer& merchants, FileRecord& out,
                                         std::vector<IpmFlaw>& warnings) {
  return IpmReading(record, out, warnings).read(file, merchants);
}

}  // namespace clearing::files
