#include "base/money.hpp"
#include "base/text.hpp"
#include "clearing/files/base2_layout.hpp"

namespace clearing::files::base2 {
namespace {

std::vector<Field> with_movement(const Movement& movement, std::vector<Field> fields) {
  fields.insert(fields.end(),
                {movement.pan, movement.destination_amount, movement.destination_currency,
                 movement.source_amount, movement.source_currency, movement.reason, component});
  std::ranges::sort(fields, {}, &Field::start);
  return fields;
}

std::vector<Field> fields_of(std::string_view record) {
  const std::string_view tc = code.in(record);
  const std::string_view tcr = component.in(record);
  if (tc == "90") return {header::bin, header::date, header::test, header::file_id};
  if (tc == "91" || tc == "92") {
    using namespace trailer;
    return {bin, date, destination_sum, monetary, batch, records, transactions, source_sum};
  }
  if (is_sale(tc) && tcr == "0") {
    using namespace tcr0;
    return with_movement(
        movement, {pan_extension, arn, acquirer, purchase_date, name, city, country, category,
                   usage, approval_code, entry_mode, processed});
  }
  if (is_sale(tc) && tcr == "1") {
    using namespace tcr1;
    return {component, chargeback_reference, text, fee_programme, merchant_id, terminal, ecommerce,
            cashback};
  }
  if (is_sale(tc) && tcr == "5") {
    using namespace tcr5;
    return {component, transaction_id, authorized_amount, authorized_currency,
            part,      parts,          interchange,       interchange_sign,
            product,   token};
  }
  if (is_fee(tc) && tcr == "0")
    return with_movement(fee::movement, {fee::text, fee::transaction_id});
  return {component, {"data", 5, record_bytes - 4, RawRecord::Content::secret}};
}

/// A currency that this build does not know keeps the file's two decimals.
std::int64_t minor_per_major(base::Currency currency) {
  return is_known(currency) ? base::power_of_ten(exponent(currency)) : 100;
}

/// Reads one transaction. A flaw in what decides who gets how much is a fault.
class TransactionReading {
 public:
  TransactionReading(std::string_view records, FileRecord& out, std::vector<Flaw>& warnings)
      : records_(records),
        out_(out),
        facts_(out.item.facts),
        sale_(out.item.presentment.sale),
        warnings_(warnings) {}

  base::Result<void, Flaw> read(base::Date file_date, MerchantNamer& merchants) {
    const std::string_view tc = code.in(records_);
    facts_.network = Network::visa;
    facts_.code = std::string_view(std::string("TC").append(tc));
    facts_.settlement_date = file_date;
    facts_.kind = Kind::other;
    if (is_sale(tc)) {
      read_kind(tc);
      read_movement(tcr0::movement);
      read_sale(file_date, merchants);
      if (const auto at = find('1')) read_additional_data(*at);
      if (const auto at = find('5')) read_payment_service_data(*at);
    } else if (is_fee(tc)) {
      facts_.kind = Kind::fee;
      facts_.is_credit = tc == "20";
      read_movement(fee::movement);
      sale_.trace_id = significant(fee::transaction_id.in(records_));
    } else if (tc <= "04") {
      warnings_.push_back({0, code, "a returned or reclassified item is not posted"});
    }
    if (fault_) return tl::unexpected(*std::move(fault_));
    return {};
  }

 private:
  void refuse(std::size_t record, const Field& field, std::string cause) {
    if (!fault_) fault_ = Flaw{record, field, std::move(cause)};
  }

  [[nodiscard]] std::string_view record_at(std::size_t at) const {
    return records_.substr(at * record_bytes, record_bytes);
  }

  [[nodiscard]] std::optional<std::size_t> find(char tcr) const {
    for (std::size_t at = 1; at < records_.size() / record_bytes; ++at) {
      if (component.in(record_at(at))[0] == tcr) return at;
    }
    return std::nullopt;
  }

  void read_kind(std::string_view tc) {
    const std::string_view usage = tcr0::usage.in(records_);
    const bool is_chargeback = tc[0] == '1' || tc[0] == '3';
    facts_.kind = is_chargeback                  ? Kind::chargeback
                  : usage == "2" || usage == "9" ? Kind::second_presentment
                                                 : Kind::presentment;
    facts_.operation = tc[1] == '5'   ? issuing::Operation::purchase
                       : tc[1] == '6' ? issuing::Operation::refund
                                      : issuing::Operation::cash;
    facts_.is_reversal = tc[0] >= '2';
    facts_.is_credit = pays_us(facts_);
  }

  /// An amount has two implied decimals, whatever its currency.
  std::optional<base::Money> money(const Field& amount, const Field& currency_field) {
    if (significant(amount.in(records_)).empty() &&
        significant(currency_field.in(records_)).empty()) {
      return std::nullopt;
    }
    const auto hundredths = base::parse_digits(amount.in(records_));
    const auto currency = read_currency_number(currency_field.in(records_));
    if (!hundredths || !currency) {
      refuse(0, hundredths ? currency_field : amount,
             hundredths ? "it must hold a currency" : "it must hold an amount");
      return std::nullopt;
    }
    const std::int64_t scaled = static_cast<std::int64_t>(*hundredths) * minor_per_major(*currency);
    if (scaled % 100 != 0) refuse(0, amount, "it has decimals, and its currency has none");
    return base::Money{scaled / 100, *currency};
  }

  void read_movement(const Movement& movement) {
    read_card(movement.pan);
    const auto destination = money(movement.destination_amount, movement.destination_currency);
    const auto source = money(movement.source_amount, movement.source_currency);
    if (!destination && !source) refuse(0, movement.destination_amount, "the record has no amount");
    facts_.billing = destination.value_or(source.value_or(base::Money{}));
    facts_.settlement = facts_.billing;
    sale_.amount = source.value_or(facts_.billing);
    facts_.reason_code = significant(movement.reason.in(records_));
  }

  /// An extension of zeros is filler, unless the number needs it for its check digit.
  void read_card(const Field& pan) {
    std::string_view digits = significant(pan.in(records_));
    if (digits.empty()) {
      if (facts_.kind != Kind::fee) warnings_.push_back({0, pan, "the record names no card"});
      return;
    }
    if (facts_.kind != Kind::fee && digits.size() == pan.size) {
      const std::string_view longer =
          base::trim(records_.substr(pan.start - 1, pan.size + tcr0::pan_extension.size));
      if (!significant(tcr0::pan_extension.in(records_)).empty() ||
          (!base::passes_luhn(digits) && base::passes_luhn(longer))) {
        digits = longer;
      }
    }
    out_.pan = base::Pan::parse(digits);
    if (!out_.pan) refuse(0, pan, "it must hold a card number of 8 to 19 digits");
  }

  void read_sale(base::Date file_date, MerchantNamer& merchants) {
    using namespace tcr0;
    facts_.arn = significant(arn.in(records_));
    facts_.acquirer = significant(acquirer.in(records_));
    facts_.settlement_date = read_yddd(processed.in(records_), file_date).value_or(file_date);
    if (const auto day = read_mmdd(purchase_date.in(records_), file_date)) {
      facts_.purchased = *day;
    } else if (!significant(purchase_date.in(records_)).empty()) {
      warnings_.push_back({0, purchase_date, "it is not a date as MMDD"});
    }
    merchants.name(sale_, name.in(records_), city.in(records_), country.in(records_));
    sale_.merchant_category =
        static_cast<std::uint16_t>(base::parse_digits(category.in(records_)).value_or(0));
    sale_.approval_code = significant(approval_code.in(records_));
    sale_.entry_mode = entry_mode_of_digits(entry_mode.in(records_));
  }

  void read_additional_data(std::size_t at) {
    using namespace tcr1;
    const std::string_view record = record_at(at);
    facts_.chargeback_reference = significant(chargeback_reference.in(record));
    facts_.designator = base::trim(fee_programme.in(record));
    sale_.merchant_id = base::trim(merchant_id.in(record));
    sale_.terminal = base::trim(terminal.in(record));
    if (const char mark = ecommerce.in(record)[0]; mark >= '5' && mark <= '9') {
      sale_.entry_mode = issuing::EntryMode::ecommerce;
    }
    const auto hundredths = base::parse_digits(cashback.in(record)).value_or(0);
    sale_.cashback =
        static_cast<std::int64_t>(hundredths) * minor_per_major(sale_.amount.currency) / 100;
    if (sale_.cashback != 0 && facts_.operation == issuing::Operation::purchase) {
      facts_.operation = issuing::Operation::cashback;
    }
  }

  void read_payment_service_data(std::size_t at) {
    using namespace tcr5;
    const std::string_view record = record_at(at);
    sale_.trace_id = significant(transaction_id.in(record));
    facts_.product = base::trim(product.in(record));
    const std::uint64_t count = base::parse_digits(parts.in(record)).value_or(0);
    if (count > 1 && facts_.kind == Kind::presentment) {
      facts_.part = base::parse_digits(part.in(record)).value_or(0) < count
                        ? issuing::Part::more_follow
                        : issuing::Part::last;
    }
    if (significant(interchange.in(record)).empty()) return;
    const auto millionths = base::parse_digits(interchange.in(record));
    const std::string_view sign = interchange_sign.in(record);
    if (!millionths) return refuse(at, interchange, "it must hold an amount");
    if (sign != "C" && sign != "D") return refuse(at, interchange_sign, "it must be C or D");
    const std::int64_t units =
        base::scale(static_cast<std::int64_t>(*millionths),
                    minor_per_major(facts_.settlement.currency), 1'000'000, base::Rounding::half_up)
            .value_or(0);
    facts_.interchange = sign == "C" ? units : -units;
  }

  std::string_view records_;
  FileRecord& out_;
  Facts& facts_;
  issuing::Message& sale_;
  std::vector<Flaw>& warnings_;
  std::optional<Flaw> fault_;
};

}  // namespace

RawRecord raw_record(std::string_view record) {
  RawRecord raw{.format = Format::base2, .type = std::string(code.in(record))};
  for (const Field& field : fields_of(record)) {
    const std::string_view value = base::trim(field.in(record));
    if (value.empty()) continue;
    raw.fields.push_back({std::string(field.name), base::latin1_to_utf8(value), field.content});
  }
  return raw;
}

base::Result<void, Flaw> read_transaction(std::string_view records, base::Date file_date,
                                          MerchantNamer& merchants, FileRecord& out,
                                          std::vector<Flaw>& warnings) {
  return TransactionReading(records, out, warnings).read(file_date, merchants);
}

}  // namespace clearing::files::base2
