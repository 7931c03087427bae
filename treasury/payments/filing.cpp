#include "treasury/payments/pain001.hpp"

namespace treasury {

std::vector<PaymentId> find_waiting_payments(const tables::Reader& stored, PoolKey pool) {
  std::vector<PaymentId> found;
  tables::each_member<Listing>(stored, {List::waiting_payments, pool.tenant.number}, {},
                               tables::Order::ascending, [&](auto member) {
                                 const PaymentId id{member.number};
                                 if (stored.at<BankPayment>(id).amount.currency == pool.currency)
                                   found.push_back(id);
                                 return found.size() <= max_file_payments;
                               });
  return found;
}

base::Result<Filing> file_payments(PaymentTables& tables, PoolKey pool,
                                   std::span<const PaymentId> found, tables::Step& step) {
  const PoolAccount* account = tables.pools.find(pool);
  if (account == nullptr) {
    return base::fail(base::ErrorCode::invalid_value, "currency",
                      "the tenant has no pool account in this currency");
  }
  step.load(tables.payments, found);
  PaymentFile file{.id = step.next_id(tables.files),
                   .tenant = pool.tenant,
                   .total = {0, pool.currency},
                   .debtor = account->account,
                   .execution_date = wallets::tenant_date(tables.wallets, pool.tenant, step.now()),
                   .created = step.now()};
  Filing filing{file.id};
  for (const PaymentId id : found) {
    BankPayment payment = step.at(tables.payments, id);
    if (payment.status != PaymentStatus::waiting) continue;
    filing.has_more =
        file.payments.size() == max_file_payments || step.bytes() > tables::Step::max_bytes / 8 * 7;
    if (filing.has_more) break;
    payment.status = PaymentStatus::filed;
    payment.file = file.id;
    payment.updated = step.now();
    step.put(tables.payments, payment);
    step.erase(tables.lists, listing(List::waiting_payments, pool.tenant, id).id);
    file.payments.push_back(id);
    file.total.minor_units += payment.amount.minor_units;
  }
  if (file.payments.empty()) {
    return base::fail(base::ErrorCode::conflict, "", "no payment is waiting for a file");
  }
  step.put(tables.files, file);
  step.put(tables.lists, listing(List::payment_files, pool.tenant, file.id));
  return filing;
}

}  // namespace treasury
