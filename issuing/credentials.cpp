#include "issuing/credentials.hpp"

#include "issuing/tables.hpp"

namespace issuing {
namespace {

void put_wrong_pins(Tables& tables, CardId card, int count, tables::Step& step) {
  CardActivity activity = row_or_blank(tables.activity, card);
  if (activity.wrong_pins == count) return;
  activity.wrong_pins = static_cast<std::uint8_t>(count);
  step.put(tables.activity, activity);
}

}  // namespace

SealedCredentials seal_credentials(const hsm::Keyring& keys, const GivenCredentials& given) {
  SealedCredentials sealed{.psn = given.psn, .cvk_version = given.cvk_version, .atc = given.atc};
  if (given.pvv.empty() && given.offset.empty()) return sealed;
  const bool is_pvv = !given.pvv.empty();
  sealed.pin = keys.seal_pin_reference(
      {.method = is_pvv ? hsm::PinMethod::pvv : hsm::PinMethod::ibm3624,
       .pvki = is_pvv ? given.pvki.value_or(GivenCredentials::usual_pvki) : std::uint8_t{0},
       .digits = hsm::Secret<12>(is_pvv ? given.pvv : given.offset),
       .key_version = given.pvk_version});
  return sealed;
}

void load_credentials(Tables& tables, CardId card, const SealedCredentials& given,
                      tables::Step& step) {
  if (given.atc) set_chip_counter(tables, card, ChipCounter::after(*given.atc), step);
  if (given.pin.empty() && !given.psn && !given.cvk_version) return;
  const Credentials old = row_or_blank(tables.credentials, card);
  Credentials row = old;
  if (!given.pin.empty()) row.pin = given.pin;
  row.psn = given.psn.value_or(old.psn);
  row.cvk_version = given.cvk_version.value_or(old.cvk_version);
  if (row != old) step.put(tables.credentials, row);
}

void set_chip_counter(Tables& tables, CardId card, ChipCounter counter, tables::Step& step) {
  CardActivity activity = row_or_blank(tables.activity, card);
  activity.counter = counter;
  step.put(tables.activity, activity);
}

void set_card_pin(Tables& tables, CardId card, const hsm::SealedPinReference& pin,
                  tables::Step& step) {
  load_credentials(tables, card, {.pin = pin}, step);
  unblock_pin(tables, card, step);
}

void unblock_pin(Tables& tables, CardId card, tables::Step& step) {
  put_wrong_pins(tables, card, 0, step);
}

PinChange change_card_pin(Tables& tables, CardId card, const CheckedPin& current,
                          const hsm::SealedPinReference& pin, tables::Step& step) {
  const int wrong = row_or_blank(tables.activity, card).wrong_pins;
  if (wrong >= tables.programs.at(tables.cards.at(card).program).security.pin_tries) {
    return PinChange::blocked;
  }
  if (row_or_blank(tables.credentials, card).pin != current.against) return PinChange::overtaken;
  if (!current.is_right) {
    put_wrong_pins(tables, card, wrong + 1, step);
    return PinChange::wrong;
  }
  set_card_pin(tables, card, pin, step);
  return PinChange::changed;
}

}  // namespace issuing
