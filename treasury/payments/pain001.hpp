#pragma once

#include "treasury/payments/payments.hpp"

// The files that tell the bank to pay: ISO 20022 pain.001.001.03.
namespace treasury {

inline constexpr std::size_t max_file_payments = 1'000;

/// The oldest payments that wait for a file, and one more than a file takes.
[[nodiscard]] std::vector<PaymentId> find_waiting_payments(const tables::Reader& stored,
                                                           PoolKey pool);

struct Filing {
  PaymentFileId file;
  bool has_more = false;  ///< Some payments did not fit.
};

/// Takes those of `found` that still wait, as far as one step can. A `conflict` if none does.
[[nodiscard]] base::Result<Filing> file_payments(PaymentTables& tables, PoolKey pool,
                                                 std::span<const PaymentId> found,
                                                 tables::Step& step);

/// The file's MsgId, by which a bank refuses to take it twice.
[[nodiscard]] std::string message_id_of(const PaymentFile& file);

/// UTF-8, and the same bytes each time, whatever has become of the payments.
[[nodiscard]] base::Result<std::string> write_pain001(const tables::Reader& stored,
                                                      const hsm::Keyring& keys,
                                                      const PaymentFile& file);

}  // namespace treasury
