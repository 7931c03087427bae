#include "acquiring/routing.hpp"

#include "acquiring/outbox.hpp"
#include "acquiring/pos_handlers.hpp"

namespace acquiring {
namespace {

constexpr std::string_view pan_context = "routed card";

void reverse_again(Tables& tables, Payment& payment, tables::Step& step) {
  const bool was_given_up = payment.authorized == 0 && (payment.status == Status::reversed ||
                                                        payment.reason == Reason::issuer_timeout);
  if (!was_given_up || std::exchange(payment.was_approved_late, true)) return;
  advise(tables, payment, 0, true, step);
  step.put(tables.payments, payment);
}

}  // namespace

hsm::Sealed seal_pan(const hsm::Keyring& keys, const base::Pan& pan) {
  return keys.seal(pan_context, pan.reveal());
}

base::Result<std::string> pan_of(const hsm::Keyring& keys, const Outgoing& advice) {
  return keys.unseal(pan_context, advice.pan);
}

Outcome conclude(Tables& tables, PaymentId id, const IssuersAnswer& answer, tables::Step& step) {
  Payment payment = step.at(tables.payments, id);
  if (payment.status != Status::pending) {
    const bool may_have_moved =
        answer.reason == Reason::approved || answer.reason == Reason::issuer_timeout;
    if (may_have_moved && payment.means == Means::other_card) reverse_again(tables, payment, step);
    return answer_of(payment);
  }
  end_waiting(tables, payment, step);
  payment.issuers_code = answer.code;
  payment.approval_code = answer.approval_code;
  if (answer.reason != Reason::approved ||
      !approve(tables, payment, book(tables, payment, payment.standing_if_approved(), step),
               step)) {
    decline(tables, payment,
            answer.reason == Reason::approved ? Reason::issuer_timeout : answer.reason, step);
    if (payment.reason == Reason::issuer_timeout && payment.means == Means::other_card) {
      advise(tables, payment, 0, true, step);
    } else {
      payment.pan = {};
    }
  }
  step.put(tables.payments, payment);
  return answer_of(payment);
}

void note_late_approval(Tables& tables, issuing::SourceId link, std::string_view reference,
                        std::uint32_t stan, tables::Step& step) {
  const Payment* found = find_by_reference(tables, reference, step);
  if (found == nullptr || found->means != Means::other_card || found->counterparty.link != link ||
      found->trace.stan != stan)
    return;
  Payment payment = *found;
  reverse_again(tables, payment, step);
}

}  // namespace acquiring
