#pragma once

#include "clearing/files/values.hpp"

// The positions in Visa's BASE II records, counted from 1 in a record of 168 bytes.
namespace clearing::files::base2 {

inline constexpr std::size_t record_bytes = 168;
/// Of one transaction. Each has a digit or a letter of its own, and few of those repeat.
inline constexpr std::size_t max_transaction_records = 100;

struct Field {
  std::string_view name;
  std::size_t start = 1;
  std::size_t size = 0;
  RawRecord::Content content{};

  /// With its padding. Empty for a record that is absent.
  [[nodiscard]] constexpr std::string_view in(std::string_view record) const {
    return slice(record, start - 1, size);
  }
};

inline constexpr Field code{"transaction_code", 1, 2};
inline constexpr Field component{"tcr", 4, 1};

namespace header {
inline constexpr Field bin{"bin", 3, 6};
inline constexpr Field date{"processing_date", 9, 5};
inline constexpr Field test{"test_option", 30, 4};
inline constexpr Field file_id{"file_id", 77, 3};
}  // namespace header

namespace trailer {
inline constexpr Field bin{"bin", 5, 6};
inline constexpr Field date{"processing_date", 11, 5};
inline constexpr Field destination_sum{"destination_amount", 16, 15};
inline constexpr Field monetary{"monetary_transactions", 31, 12};
inline constexpr Field batch{"batch_number", 43, 6};
inline constexpr Field records{"records", 49, 12};
inline constexpr Field transactions{"transactions", 75, 9};
inline constexpr Field source_sum{"source_amount", 102, 15};
}  // namespace trailer

/// What a sale and a fee both have, in different places.
struct Movement {
  Field pan;
  Field destination_amount;
  Field destination_currency;
  Field source_amount;
  Field source_currency;
  Field reason;
};

namespace tcr0 {
inline constexpr Movement movement{{"pan", 5, 16, RawRecord::Content::card_number},
                                   {"destination_amount", 62, 12},
                                   {"destination_currency", 74, 3},
                                   {"source_amount", 77, 12},
                                   {"source_currency", 89, 3},
                                   {"reason_code", 148, 2}};
inline constexpr Field pan_extension{"pan_extension", 21, 3, RawRecord::Content::secret};
inline constexpr Field arn{"arn", 27, 23};
inline constexpr Field acquirer{"acquirer", 50, 8};
inline constexpr Field purchase_date{"purchase_date", 58, 4};
inline constexpr Field name{"merchant_name", 92, 25};
inline constexpr Field city{"merchant_city", 117, 13};
inline constexpr Field country{"merchant_country", 130, 3};
inline constexpr Field category{"merchant_category", 133, 4};
inline constexpr Field usage{"usage_code", 147, 1};
inline constexpr Field approval_code{"approval_code", 152, 6};
inline constexpr Field entry_mode{"entry_mode", 162, 2};
inline constexpr Field processed{"central_processing_date", 164, 4};
}  // namespace tcr0

namespace tcr1 {
inline constexpr Field chargeback_reference{"chargeback_reference", 17, 6};
inline constexpr Field text{"member_text", 24, 50};
inline constexpr Field fee_programme{"fee_programme", 76, 3};
inline constexpr Field merchant_id{"merchant_id", 81, 15};
inline constexpr Field terminal{"terminal", 96, 8};
inline constexpr Field ecommerce{"ecommerce", 116, 1};
inline constexpr Field cashback{"cashback", 158, 9};
}  // namespace tcr1

namespace tcr5 {
inline constexpr Field transaction_id{"transaction_id", 5, 15};
inline constexpr Field authorized_amount{"authorized_amount", 20, 12};
inline constexpr Field authorized_currency{"authorized_currency", 32, 3};
inline constexpr Field part{"clearing_number", 45, 2};
inline constexpr Field parts{"clearing_count", 47, 2};
inline constexpr Field interchange{"interchange", 92, 15};
inline constexpr Field interchange_sign{"interchange_sign", 107, 1};
inline constexpr Field product{"product", 136, 2};
inline constexpr Field token{"token", 150, 16, RawRecord::Content::card_number};
}  // namespace tcr5

namespace fee {
inline constexpr Movement movement{{"pan", 28, 16, RawRecord::Content::card_number},
                                   {"destination_amount", 47, 12},
                                   {"destination_currency", 59, 3},
                                   {"source_amount", 62, 12},
                                   {"source_currency", 74, 3},
                                   {"reason_code", 17, 4}};
inline constexpr Field text{"text", 77, 70};
inline constexpr Field transaction_id{"transaction_id", 148, 15};
}  // namespace fee

/// A sale, a refund or cash, or a chargeback or a reversal of one. Both take two digits.
[[nodiscard]] constexpr bool is_sale(std::string_view tc) {
  return tc[0] <= '3' && tc[1] >= '5' && tc[1] <= '7';
}
[[nodiscard]] constexpr bool is_fee(std::string_view tc) { return tc == "10" || tc == "20"; }

[[nodiscard]] RawRecord raw_record(std::string_view record);

struct Flaw {
  std::size_t record = 0;  ///< Within its transaction, from 0.
  Field field;
  std::string cause;
};

/// Takes a transaction's records, joined. Fills `out` but for its number and its canonical bytes,
/// and adds to `warnings`.
[[nodiscard]] base::Result<void, Flaw> read_transaction(std::string_view records,
                                                        base::Date file_date,
                                                        MerchantNamer& merchants, FileRecord& out,
                                                        std::vector<Flaw>& warnings);

}  // namespace clearing::files::base2
