#include "treasury/billing/rows.hpp"

#include "base/text.hpp"

namespace treasury::billing {

Month month_of(base::Date day) {
  const std::chrono::year_month_day date(day);
  return static_cast<Month>(static_cast<unsigned>(static_cast<int>(date.year())) * 12 +
                            static_cast<unsigned>(date.month()) - 1);
}

std::string format_month(Month month) {
  const auto count = static_cast<unsigned>(month);
  return fmt::format("{:04}-{:02}", count / 12, count % 12 + 1);
}

std::optional<Month> parse_month(std::string_view text) {
  if (text.size() != 7 || text[4] != '-') return std::nullopt;
  const std::uint64_t year = base::parse_digits(text.substr(0, 4)).value_or(0);
  const std::uint64_t month = base::parse_digits(text.substr(5)).value_or(0);
  if (year < 1970 || month < 1 || month > 12) return std::nullopt;
  return static_cast<Month>(year * 12 + month - 1);
}

std::array<InvoiceLine, 10> Invoice::lines() const {
  return {{{"opening_balance", opening_balance},
           {"commission", takings.commission},
           {"bank_commission", takings.bank_commission},
           {"brought_forward", brought_forward},
           {"carried_forward", -carried_forward},
           {"value_added", value_added},
           {"third_party_fees", -takings.third_party_fees},
           {"interchange_share", cards.interchange_share},
           {"network_fees", -cards.network_fees},
           {"rewards", -cards.rewards}}};
}

std::int64_t Invoice::total() const {
  std::int64_t sum = 0;
  for (const InvoiceLine& line : lines()) sum += line.amount;
  return sum;
}

InvoiceId Book::invoice_of(Month month) const {
  const auto entry = std::ranges::find(months, month, &Entry::month);
  return entry != months.end() ? entry->invoice : InvoiceId{};
}

Tables::Tables(tables::Catalog& catalog) : invoices(catalog), books(catalog), series(catalog) {}

Tables::~Tables() = default;

void verify(const tables::Reader& stored, tables::Findings& findings) {
  std::map<base::TenantId, std::uint64_t> last_numbers;
  const auto paid_by = [&](PaymentId id) {
    const auto payment = stored.find<BankPayment>(id);
    return payment ? payment->amount.minor_units : 0;
  };
  stored.all<Invoice>([&](const Invoice& invoice) {
    const std::uint64_t id = invoice.id.number;
    findings.expect(invoice.number == ++last_numbers[invoice.tenant],
                    "invoice {} is out of sequence", id);
    const auto book = stored.find<Book>({invoice.tenant, invoice.currency});
    findings.expect(book && book->invoice_of(invoice.month) == invoice.id,
                    "invoice {} is not its month's", id);
    findings.expect(paid_by(invoice.payment) == std::max<std::int64_t>(invoice.total(), 0),
                    "invoice {} differs from its payment", id);
    findings.expect(!invoice.tax_payment || paid_by(invoice.tax_payment) == invoice.tax_due,
                    "the tax of invoice {} differs from its payment", id);
  });
}

}  // namespace treasury::billing
