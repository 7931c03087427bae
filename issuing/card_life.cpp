#include "issuing/card_life.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "issuing/tables.hpp"
#include "risk/rulebook.hpp"

namespace issuing {
namespace {

/// With nine numbers in ten taken, so many draws all fail less than once in a billion times.
constexpr int max_number_draws = 200;
constexpr std::size_t numbers_in_blank = 4;

tl::unexpected<base::Error> card_conflict(std::string why) {
  return base::fail(base::ErrorCode::conflict, "status", std::move(why));
}

template <class Edit>
void edit_profile(Tables& tables, CardId id, tables::Step& step, Edit edit) {
  CardProfile profile = step.at(tables.card_profiles, id);
  edit(profile);
  step.put(tables.card_profiles, profile);
}

CardStatus status_after(ReplacementReason reason) {
  if (reason == ReplacementReason::lost) return CardStatus::lost;
  return reason == ReplacementReason::stolen ? CardStatus::stolen : CardStatus::closed;
}

/// The copies are new rules, so they count from nothing.
base::Result<> copy_card_rules(risk::Tables& tables, CardId from, CardId to, tables::Step& step) {
  const risk::RuleSet* set = tables.sets.find({risk::Level::card, from.number});
  const std::vector<risk::RuleId> rules = set != nullptr ? set->rules : std::vector<risk::RuleId>();
  for (const risk::RuleId id : rules) {
    risk::Rule copy = tables.rules.at(id);
    copy.scope.number = to.number;
    const auto made = risk::create_rule(tables, std::move(copy), step);
    if (!made) return base::fail(made);
  }
  return {};
}

base::Result<> check_renewable(const Card& card, base::Instant now) {
  if (is_final(card.status))
    return card_conflict(fmt::format("the card is {}", name_of(card.status)));
  if (card.form == CardForm::single_use) return card_conflict("a single-use card is not renewed");
  if (card.previous_expiry != 0 && !has_expired(card.previous_expiry, now)) {
    return card_conflict("the card's last renewal is not activated yet");
  }
  return {};
}

}  // namespace

Expiry months_after(Expiry month, int months) {
  const int count = std::min(month / 100 * 12 + month % 100 - 1 + months, 100 * 12 - 1);
  return static_cast<Expiry>(count / 12 * 100 + count % 12 + 1);
}

Expiry month_of_instant(base::Instant now) {
  const std::chrono::year_month_day today(std::chrono::floor<std::chrono::days>(now));
  const int month = static_cast<int>(static_cast<unsigned>(today.month()));
  return static_cast<Expiry>(static_cast<int>(today.year()) % 100 * 100 + month);
}

hsm::VersionNumber current_cvk_version(const tables::Reader& stored, const Program& program) {
  const auto key = stored.find<hsm::Key>(program.security.cvk);
  const hsm::Key::Version* current = key ? key->current() : nullptr;
  return current != nullptr ? current->number : 0;
}

base::Result<CardBlank> draw_blank(const tables::Reader& stored, const hsm::Keyring& keys,
                                   const Program& program, const std::string& holder,
                                   std::string_view processor_id) {
  if (program.bin_ranges.empty()) {
    return base::fail(base::ErrorCode::conflict, "program_id",
                      "the program has no BIN range to draw a number from");
  }
  CardBlank blank{.cvk_version = current_cvk_version(stored, program)};
  hsm::CardHasher hasher = keys.card_hasher();
  for (int draw = 0; draw < max_number_draws && blank.numbers.size() < numbers_in_blank; ++draw) {
    auto card =
        protect_card(keys, hasher, {draw_card_number(program.bin_ranges), holder}, processor_id);
    if (!card) return base::fail(card);
    if (!is_name_taken(stored, card->pan_hash)) blank.numbers.push_back(*std::move(card));
  }
  if (!blank.numbers.empty()) return blank;
  return base::fail(base::ErrorCode::limit_exceeded, "program_id",
                    "the program's BIN ranges are full, or nearly so; add a range");
}

base::Result<CardId> issue_card(Tables& tables, const CardOrder& order, const CardBlank& blank,
                                tables::Step& step) {
  if (order.expiry != 0 && has_expired(order.expiry, step.now())) {
    return base::fail(base::ErrorCode::invalid_value, "expiry", "is in the past");
  }
  const Program& program = tables.programs.at(order.program);
  const auto number = std::ranges::find_if(blank.numbers, [&](const ProtectedCard& card) {
    return !is_name_taken(tables, card.pan_hash) &&
           bin_directory_of(tables).admits(program.id, true, card.place).has_value();
  });
  if (number == blank.numbers.end()) {
    return base::fail(base::ErrorCode::unavailable, "",
                      "the numbers that were drawn have been taken meanwhile; try again");
  }
  const Expiry usual = months_after(month_of_instant(step.now()), program.validity_months);
  return add_card(
      tables,
      {.card = *number,
       .program = program.id,
       .wallet = order.wallet,
       .customer = order.customer,
       .expiry = order.expiry != 0 ? order.expiry : usual,
       .status = order.form == CardForm::physical ? CardStatus::inactive : CardStatus::active,
       .form = order.form,
       .credentials = {.cvk_version = blank.cvk_version},
       .service_code = program.service_code},
      step);
}

std::string_view name_of(ReplacementReason reason) {
  constexpr std::array names{"damaged", "lost", "stolen", "compromised"};
  return names.at(static_cast<std::size_t>(reason));
}

base::Result<CardId> replace_card(Tables& tables, CardId old, ReplacementReason reason,
                                  const CardBlank& blank, tables::Step& step) {
  const Card card = tables.cards.at(old);
  if (step.at(tables.card_profiles, old).replaced_by) {
    return card_conflict("the card has been replaced already");
  }
  if (card.status == CardStatus::closed) return card_conflict("the card is closed");
  if (card.form == CardForm::single_use) return card_conflict("a single-use card is not replaced");
  auto id = issue_card(tables, {card.program, card.wallet, card.customer, card.form}, blank, step);
  if (!id) return id;
  edit_profile(tables, old, step, [&](CardProfile& profile) { profile.replaced_by = *id; });
  edit_profile(tables, *id, step, [&](CardProfile& profile) { profile.replaces = old; });
  if (const auto copied = copy_card_rules(tables.risk, old, *id, step); !copied)
    return base::fail(copied);
  const bool is_suspect = reason >= ReplacementReason::stolen || card.status == CardStatus::stolen;
  move_tokens(tables, old, *id, is_suspect, step);
  const auto ended =
      set_card_status(tables, old, std::max(card.status, status_after(reason)), step);
  return ended ? id : base::fail(ended);
}

base::Result<> renew_card(Tables& tables, CardId id, Expiry expiry, hsm::VersionNumber cvk_version,
                          tables::Step& step) {
  Card card = tables.cards.at(id);
  if (auto renewable = check_renewable(card, step.now()); !renewable) return renewable;
  const Program& program = tables.programs.at(card.program);
  if (expiry == 0) {
    expiry =
        months_after(std::max(card.expiry, month_of_instant(step.now())), program.validity_months);
  }
  if (expiry <= card.expiry || has_expired(expiry, step.now())) {
    return base::fail(base::ErrorCode::invalid_value, "expiry",
                      "must be later than the card's, and not in the past");
  }
  card.previous_expiry = std::exchange(card.expiry, expiry);
  step.put(tables.cards, card);

  Credentials credentials = row_or_blank(tables.credentials, id);
  credentials.previous_cvk_version = std::exchange(credentials.cvk_version, cvk_version);
  CardActivity activity = row_or_blank(tables.activity, id);
  // With the old sequence number the chip would have the old key, and each old cryptogram would be
  // good again under the new counter.
  const std::uint8_t old_psn = activity.counter.psn != 0 ? activity.counter.psn : credentials.psn;
  credentials.previous_psn = old_psn;
  credentials.psn = static_cast<std::uint8_t>(old_psn % 99 + 1);
  step.put(tables.credentials, credentials);
  activity.previous_counter = std::exchange(activity.counter, {});
  step.put(tables.activity, activity);
  edit_profile(tables, id, step,
               [&](CardProfile& profile) { profile.service_code = program.service_code; });
  return {};
}

base::Result<> activate_card(Tables& tables, CardId id, tables::Step& step) {
  Card card = tables.cards.at(id);
  if (card.status != CardStatus::active && card.status != CardStatus::inactive) {
    return card_conflict(fmt::format("the card is {}, not inactive", name_of(card.status)));
  }
  if (std::exchange(card.previous_expiry, 0) != 0) step.put(tables.cards, card);
  return set_card_status(tables, id, CardStatus::active, step);
}

}  // namespace issuing
