#pragma once

#include "acquiring/merchants.hpp"

// Issuing and cancelling invoices and dynamic codes.
namespace acquiring {

inline constexpr std::size_t max_bill_number_bytes = 64;
/// What an ISO 8583 amount, and a QR code's with its decimal point, can hold.
inline constexpr std::int64_t max_bill_amount = 999'999'999'999;

struct NewBill {
  Bill bill;                    ///< With what the merchant says of it.
  std::chrono::seconds life{};  ///< Of a code.
  /// Its reference is drawn from this, so a step that reruns finds the same.
  std::uint64_t seed = 0;
};
/// Call it off the writer.
[[nodiscard]] std::uint64_t draw_seed();

/// The merchant's invoice with that number is not this one.
[[nodiscard]] bool contradicts(const Bill& known, const Bill& asked);
[[nodiscard]] BillName::Key reference_key(const hsm::Keyring& keys, std::string_view reference);
[[nodiscard]] BillName::Key number_key(const hsm::Keyring& keys, wallets::CustomerId merchant,
                                       std::string_view number);

/// Asks at once for these names, and then for the bills that they find; see Step::load.
void load_bills(Tables& tables, std::span<const BillName::Key> names, tables::Step& step);
/// The same for what issuing these will need.
void load_for(Tables& tables, const hsm::Keyring& keys, const Merchant& merchant,
              std::span<const NewBill> bills, tables::Step& step);

struct Issued {
  Bill bill;
  bool is_new = false;
};
/// An invoice whose number the merchant has used is that one again, or else a `conflict`.
[[nodiscard]] base::Result<Issued> issue_bill(Tables& tables, const hsm::Keyring& keys,
                                              const Merchant& merchant, const NewBill& asked,
                                              tables::Step& step);
/// What has been paid of it stays with the merchant.
[[nodiscard]] base::Result<Bill> cancel_bill(Tables& tables, Bill bill, tables::Step& step);

/// The merchant's sticker, as this bill's code.
[[nodiscard]] onboarding::Sticker code_of(const Bill& bill, onboarding::Sticker sticker);

}  // namespace acquiring
