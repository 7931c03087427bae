#pragma once

#include "hsm/keyring.hpp"
#include "wallets/transfer.hpp"

namespace treasury {

struct BillTag {
  static constexpr std::string_view prefix = "req";
};
/// A merchant's request to be paid.
using BillId = base::Id<BillTag>;

inline constexpr std::size_t bill_reference_digits = 11;

/// A keyed hash, since a number on a statement that looks like a reference may be a person's.
[[nodiscard]] inline std::uint64_t bill_token(const hsm::Keyring& keys,
                                              std::string_view reference) {
  std::uint64_t token = 0;
  for (const char byte : keys.fingerprint("bill reference", reference).digest) {
    token = token << 8U | static_cast<unsigned char>(byte);
  }
  return token;
}

/// The invoices that a statement's line may pay. Only the writer calls it.
class Bills {
 public:
  virtual ~Bills() = default;

  /// Asks at once for what these tokens will need; see Step::load.
  virtual void load(std::span<const std::uint64_t> tokens, tables::Step& step) = 0;
  /// None if no invoice has that token.
  [[nodiscard]] virtual BillId find(std::uint64_t token, tables::Step& step) = 0;
  /// Where its money goes. None if there is no such invoice.
  [[nodiscard]] virtual ledger::AccountId payee(BillId id, tables::Step& step) = 0;
  /// That transfer has brought the amount there.
  virtual void note_paid(BillId id, std::int64_t amount, wallets::TransferId transfer,
                         tables::Step& step) = 0;
};

}  // namespace treasury
