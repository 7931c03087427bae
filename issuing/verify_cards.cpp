#include "issuing/verify_cards.hpp"

#include <algorithm>
#include <unordered_set>

#include "issuing/tables.hpp"

namespace issuing {
namespace {

using tables::Findings;
using tables::Reader;

void verify_programs(const Reader& stored, Findings& findings) {
  BinDirectory rebuilt;
  stored.all<Program>([&](const Program& program) {
    const auto named = stored.find<ProgramBySlug>(program.slug);
    findings.expect(named && named->program == program.id, "program {} is not in its index",
                    program.id.number);
    const SecurityPolicy& security = program.security;
    for (const hsm::KeyName& key :
         {security.pin.pvk, security.cvk, security.imk_ac, security.pin_key}) {
      findings.expect(key.empty() || stored.find<hsm::Key>(key),
                      "program {} names a key that does not exist", program.id.number);
    }
    if (program.bin_ranges.empty()) return;
    auto with = rebuilt.with(program.id, program.bin_ranges);
    findings.expect(with.has_value(), "program {} has a bad BIN range", program.id.number);
    if (with) rebuilt = *std::move(with);
  });
  findings.expect(stored.find<BinDirectory>(0).value_or(BinDirectory{}).entries == rebuilt.entries,
                  "the BIN directory is not what the programs say");
}

void verify_succession(const Reader& stored, const Card& card, const CardProfile& profile,
                       Findings& findings) {
  const auto profile_of = [&](CardId id) {
    return stored.find<CardProfile>(id).value_or(CardProfile{});
  };
  findings.expect(!profile.replaced_by || (is_final(card.status) &&
                                           profile_of(profile.replaced_by).replaces == card.id),
                  "card {} and its replacement disagree", card.id.number);
  findings.expect(!profile.replaces || profile_of(profile.replaces).replaced_by == card.id,
                  "card {} and the card that it replaces disagree", card.id.number);
  findings.expect(card.previous_expiry < card.expiry, "card {} was renewed to an earlier month",
                  card.id.number);
}

void verify_card_rows(const Reader& stored, Findings& findings) {
  std::unordered_set<CardId, tables::KeyHash> indexed;
  stored.all<CardIndex>([&](const CardIndex& entry) { indexed.insert(entry.card); });
  stored.all<Card>([&](const Card& card) {
    const auto program = stored.find<Program>(card.program);
    const auto account = stored.find<ledger::Account>(account_of(card.wallet));
    const auto profile = stored.find<CardProfile>(card.id);
    findings.expect(program && account && profile && account->tenant == program->tenant &&
                        profile->tenant == program->tenant,
                    "card {} lacks a program, a wallet or a profile in its tenant", card.id.number);
    findings.expect(indexed.erase(card.id) == 1 && stored.find<WalletCard>({card.wallet, card.id}),
                    "card {} is not in its indexes", card.id.number);
    if (profile) verify_succession(stored, card, *profile, findings);
  });
  findings.expect(indexed.empty(), "the card index names {} cards that do not exist",
                  indexed.size());
  stored.all<Credentials>([&](const Credentials& row) {
    findings.expect(stored.find<Card>(row.id).has_value(), "credentials {} have no card",
                    row.id.number);
  });
}

using TokenSet = std::unordered_set<DeviceTokenId, tables::KeyHash>;

/// The tokens that each index names, and that no token has claimed yet.
struct TokenIndexes {
  TokenSet by_number;
  TokenSet by_reference;
  TokenSet by_card;
  TokenSet living;
};

TokenIndexes read_token_indexes(const Reader& stored, Findings& findings) {
  TokenIndexes indexes;
  const auto note_on_card = [&](TokenSet& set, CardId card, DeviceTokenId id) {
    findings.expect(
        set.insert(id).second && stored.find<DeviceToken>(id).value_or(DeviceToken{}).card == card,
        "card {} lists device token {}, which is not its own", card.number, id.number);
  };
  stored.all<DeviceTokenIndex>([&](const DeviceTokenIndex& entry) {
    findings.expect(
        indexes.by_number.insert(entry.token).second && !stored.find<CardIndex>(entry.id),
        "device token {} has two numbers, or a card's", entry.token.number);
  });
  stored.all<DeviceByReference>(
      [&](const auto& entry) { indexes.by_reference.insert(entry.token); });
  stored.all<CardDeviceToken>(
      [&](const auto& row) { note_on_card(indexes.by_card, row.id.owner, row.id.member); });
  stored.all<CardDevices>([&](const CardDevices& row) {
    for (const DeviceTokenId id : row.tokens) note_on_card(indexes.living, row.id, id);
  });
  return indexes;
}

void verify_device_tokens(const Reader& stored, Findings& findings) {
  TokenIndexes indexes = read_token_indexes(stored, findings);
  stored.all<DeviceToken>([&](const DeviceToken& token) {
    const auto card = stored.find<Card>(token.card);
    const auto owner = stored.find<CardProfile>(token.card);
    const auto profile = stored.find<DeviceProfile>(token.id);
    findings.expect(card && owner && profile && profile->tenant == owner->tenant,
                    "device token {} lacks a card or a profile in its tenant", token.id.number);
    if (!card || !profile) return;
    const bool lives = token.status != TokenStatus::deleted;
    const auto is_in = [&](TokenSet& set) { return set.erase(token.id) == 1; };
    const std::array agrees{is_in(indexes.by_number) != profile->masked_number.empty(),
                            is_in(indexes.by_reference), is_in(indexes.by_card),
                            is_in(indexes.living) == lives};
    findings.expect(std::ranges::count(agrees, false) == 0, "device token {} is not in its indexes",
                    token.id.number);
    findings.expect(!lives || (card->status != CardStatus::closed &&
                               token.status == token_status_for(*profile, card->status)),
                    "device token {} is out of step with its card", token.id.number);
  });
  findings.expect(indexes.by_number.empty() && indexes.by_reference.empty(),
                  "an index names a device token that does not exist");
}

}  // namespace

void verify_cards(const Reader& stored, Findings& findings) {
  verify_programs(stored, findings);
  verify_card_rows(stored, findings);
  verify_device_tokens(stored, findings);
}

}  // namespace issuing
