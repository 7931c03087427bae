#include "issuing/reason.hpp"

#include <algorithm>

namespace issuing {
namespace {

using enum Reason;

constexpr ReasonText texts[] = {
    {approved, "approved", "Approved."},
    {partly_approved, "partly_approved", "Approved for the part that the balance covers."},
    {verified, "verified", "The card is in good standing."},
    {advice_accepted, "advice_accepted", "The network's advice was applied."},
    {advice_in_suspense, "advice_in_suspense",
     "The advice fits no wallet, so it was posted to suspense."},
    {advice_not_applied, "advice_not_applied",
     "The advice was recorded, but its card, currency or type is unknown, so no money moved."},
    {network_declined, "network_declined", "The network declined it on our behalf."},
    {reversed, "reversed", "Reversed."},
    {nothing_to_reverse, "nothing_to_reverse",
     "The original was declined, or has already been reversed, completed or released."},
    {original_not_found, "original_not_found",
     "The original has not arrived. If it does, it will take no money."},
    {duplicate_mismatch, "duplicate_mismatch",
     "An earlier message had the same trace number and time, but another amount or type."},
    {deadline_passed, "deadline_passed", "It could not be decided before the link's deadline."},
    {unknown_card, "unknown_card", "There is no such card."},
    {already_reversed, "already_reversed", "Its reversal arrived before it did."},
    {already_advised, "already_advised", "The network had already decided it and sent an advice."},
    {card_inactive, "card_inactive", "The card has not been activated."},
    {card_frozen, "card_frozen", "The card is frozen."},
    {card_lost, "card_lost", "The card was reported lost."},
    {card_stolen, "card_stolen", "The card was reported stolen."},
    {card_closed, "card_closed", "The card is closed."},
    {card_expired, "card_expired", "The card has expired."},
    {expiry_mismatch, "expiry_mismatch", "The expiry date is not the card's."},
    {pin_not_checked, "pin_not_checked",
     "There is no key to check the PIN with: that takes the sender's PIN key and the program's "
     "PVK."},
    {cryptogram_not_checked, "cryptogram_not_checked",
     "There is no key to check the chip's cryptogram with."},
    {unsupported_operation, "unsupported_operation", "This type of transaction is not offered."},
    {invalid_amount, "invalid_amount", "The amount does not suit this type of transaction."},
    {currency_mismatch, "currency_mismatch", "No amount was given in the wallet's currency."},
    {insufficient_funds, "insufficient_funds", "The available balance is too low."},
    {balance_limit, "balance_limit", "A balance would pass the largest that the ledger can hold."},
    {token_inactive, "token_inactive",
     "The device's token is suspended, deleted or not yet active."},
    {single_use_spent, "single_use_spent", "The single-use card has made its payment."},
    {hsm_unavailable, "hsm_unavailable", "The HSM did not answer in time."},
    {card_proof_missing, "card_proof_missing",
     "A stripe payment came without its CVV, or a chip payment without its cryptogram."},
    {cryptogram_wrong, "cryptogram_wrong", "The chip's cryptogram is wrong."},
    {cryptogram_mismatch, "cryptogram_mismatch",
     "The chip signed another amount, currency or type, or declined it."},
    {counter_replayed, "counter_replayed",
     "The chip's transaction counter has been used before, or is far out of step."},
    {cvv_not_checked, "cvv_not_checked", "There is no key to check the CVV with."},
    {cvv_wrong, "cvv_wrong", "The CVV on the stripe or in the chip is wrong."},
    {cvv2_wrong, "cvv2_wrong", "The CVV2 is wrong."},
    {authentication_failed, "authentication_failed",
     "The holder failed 3-D Secure, or its result cannot be read."},
    {pin_tries_exceeded, "pin_tries_exceeded", "The PIN is blocked after too many wrong tries."},
    {pin_not_set, "pin_not_set", "The card has no PIN."},
    {pin_wrong, "pin_wrong", "The PIN is wrong."},
    {not_permitted, "not_permitted", "A rule does not allow this kind of payment."},
    {over_amount_limit, "over_amount_limit", "It is over a rule's limit on amounts."},
    {over_count_limit, "over_count_limit", "It is over a rule's limit on the number of payments."},
    {pin_required, "pin_required", "A rule asks for the PIN."},
    {suspected_fraud, "suspected_fraud", "A rule suspects fraud."},
    {declined_by_program, "declined_by_program", "The program's webhook declined it."},
    {program_unreachable, "program_unreachable",
     "The program's webhook gave no answer in time, and the fallback is to decline."},
    {funding_unavailable, "funding_unavailable",
     "The chain or the wallet's maker is not answering, or did not confirm the hold in time."},
    {rate_stale, "rate_stale", "The rate between the card's currency and USDC is out of date."},
    {funding_stopped, "funding_stopped",
     "The card's address is not open yet, is being left, is frozen, or cannot hold for so long."},
    {debt_unpaid, "debt_unpaid", "An earlier payment could not be collected."},
    {over_funding_cap, "over_funding_cap",
     "It is over the holder's cap or allowance on the chain."},
    {wallet_blocked, "wallet_blocked",
     "The wallet is blocked or closed, or the customer is blocked."},
    {unknown_terminal, "unknown_terminal", "There is no such terminal."},
    {terminal_blocked, "terminal_blocked", "The terminal is blocked."},
    {invalid_merchant, "invalid_merchant",
     "The merchant is unknown, is not active, or is not the terminal's."},
    {not_for_terminals, "not_for_terminals", "Only a network may send this."},
    {no_route, "no_route", "No link takes this card's number."},
    {issuer_unavailable, "issuer_unavailable", "No link to the card's issuer is up."},
    {issuer_timeout, "issuer_timeout", "The card's issuer gave no clear answer in time."},
    {declined_by_issuer, "declined_by_issuer", "The card's issuer declined it."},
    {payment_not_found, "payment_not_found", "There is no such payment."},
    {payment_closed, "payment_closed",
     "The payment has been voided, completed or refunded, or its batch is closed."},
    {over_sale_amount, "over_sale_amount", "It is more than the sale allows."},
    {merchant_lacks_funds, "merchant_lacks_funds", "The merchant's funds cannot cover it."},
    {unknown_bill, "unknown_bill", "The merchant has no such invoice or code."},
    {bill_paid, "bill_paid", "The invoice or code has been paid."},
    {bill_expired, "bill_expired", "The code has expired, or the invoice takes no late payment."},
    {bill_cancelled, "bill_cancelled", "The invoice or code has been cancelled."},

    {format_error, "format_error", "The message is malformed or lacks a field."},
    {unsupported_message, "unsupported_message", "This type of message is not handled."},
    {not_signed_on, "not_signed_on", "The link has not signed on."},
    {store_unavailable, "store_unavailable", "The decision could not be stored."},
    {mac_wrong, "mac_wrong", "The MAC is missing or wrong."},
    {mac_not_checked, "mac_not_checked", "The MAC cannot be checked now."},
    {key_refused, "key_refused", "The new key cannot be used."},
    {hold_expired, "hold_expired", "Nothing was collected in time, so the hold was released."},
    {hold_imported, "hold_imported", "Brought over from another system."},
    {hold_released, "hold_released", "An operator released the hold."},
    {cleared, "cleared", "The network presented it in a clearing file."},
    {clearing_reversed, "clearing_reversed", "A presentment was taken back."},
};

}  // namespace

std::span<const ReasonText> all_reasons() { return texts; }

const ReasonText& text_of(Reason reason) {
  static constexpr ReasonText unknown{Reason{}, "unknown", "A later release recorded this."};
  const auto* found = std::ranges::find(texts, reason, &ReasonText::reason);
  return found == std::end(texts) ? unknown : *found;
}

}  // namespace issuing
