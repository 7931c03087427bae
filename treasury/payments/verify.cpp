#include "treasury/payments/payments.hpp"

namespace treasury {
namespace {

void verify_payment_files(const tables::Reader& stored, std::int64_t filed,
                          tables::Findings& findings) {
  stored.all<PaymentFile>([&](const PaymentFile& file) {
    std::int64_t total = 0;
    for (const PaymentId id : file.payments) {
      const auto payment = stored.find<BankPayment>(id);
      if (payment && payment->file == file.id) total += payment->amount.minor_units;
    }
    findings.expect(total == file.total.minor_units,
                    "payment file {} is not the sum of its payments", file.id.number);
    filed -= std::ssize(file.payments);
  });
  findings.expect(filed == 0, "filed payments and the files' differ in number by {}", filed);
}

}  // namespace

void verify_payments(const tables::Reader& stored, tables::Findings& findings) {
  std::int64_t filed = 0;
  stored.all<BankPayment>([&](const BankPayment& payment) {
    const auto transfer = stored.find<wallets::Transfer>(payment.transfer);
    const bool is_undone = payment.status == PaymentStatus::rejected ||
                           (payment.status == PaymentStatus::returned && !payment.order.payout);
    findings.expect(transfer && transfer->order.amount == payment.amount.minor_units &&
                        is_undone == (transfer->status == wallets::TransferStatus::reversed),
                    "payment {} is not what its transfer says", payment.id.number);
    const bool is_queued =
        stored.find<Listing>(listing(List::waiting_payments, payment.tenant, payment.id).id)
            .has_value();
    findings.expect(is_queued == (payment.status == PaymentStatus::waiting),
                    "payment {} has a status that its queue does not", payment.id.number);
    if (payment.file) ++filed;
  });
  verify_payment_files(stored, filed, findings);
  stored.all<ExpectedCredit>([&](const ExpectedCredit& credit) {
    findings.expect(static_cast<bool>(credit.transfer) == (credit.status == CreditStatus::received),
                    "credit {} has a status that its transfer does not", credit.id.number);
  });
}

}  // namespace treasury
