#include "issuing/card.hpp"

#include "issuing/tables.hpp"
#include "wallets/wallets.hpp"

namespace issuing {
namespace {

using base::ErrorCode;

constexpr std::string_view secrets_context = "card secrets";

constexpr std::pair<CardStatus, std::string_view> status_names[] = {
    {CardStatus::active, "active"}, {CardStatus::inactive, "inactive"},
    {CardStatus::frozen, "frozen"}, {CardStatus::lost, "lost"},
    {CardStatus::stolen, "stolen"}, {CardStatus::closed, "closed"},
};

base::Result<> check_names(const Tables& tables, const ProtectedCard& card,
                           const Program& program) {
  if (is_name_taken(tables, card.pan_hash)) {
    return base::fail(ErrorCode::conflict, "pan", "a card or a device token has this number");
  }
  if (!card.processor_id.empty() && is_name_taken(tables, card.processor_id_hash)) {
    return base::fail(ErrorCode::conflict, "processor_id", "a card has this processor id");
  }
  if (card.processor_id_as_pan &&
      tables.device_token_index.find(card.processor_id_as_pan->digest) != nullptr) {
    return base::fail(ErrorCode::conflict, "processor_id", "a device token has this number");
  }
  return bin_directory_of(tables).admits(program.id, !program.bin_ranges.empty(), card.place);
}

base::Result<> check_owners(Tables& tables, const NewCard& card, tables::Step& step) {
  const Program* program = tables.programs.find(card.program);
  if (program == nullptr) {
    return base::fail(ErrorCode::invalid_value, "program_id", "there is no such program");
  }
  const ledger::Account* account = tables.ledger.accounts.find(account_of(card.wallet));
  if (account == nullptr || account->role != ledger::Role::wallet ||
      account->tenant != program->tenant) {
    return base::fail(ErrorCode::invalid_value, "wallet_id",
                      "the program's tenant has no such wallet");
  }
  if (!card.customer) return {};
  const wallets::Customer* customer = step.find(tables.wallets.customers, card.customer);
  if (customer != nullptr && customer->tenant == program->tenant) return {};
  return base::fail(ErrorCode::invalid_value, "customer_id",
                    "the program's tenant has no such customer");
}

}  // namespace

std::string_view name_of(CardStatus status) {
  for (const auto& [known, name] : status_names) {
    if (known == status) return name;
  }
  return "unknown";
}

std::optional<CardStatus> parse_card_status(std::string_view name) {
  for (const auto& [status, known] : status_names) {
    if (known == name) return status;
  }
  return std::nullopt;
}

std::string_view name_of(CardForm form) {
  constexpr std::array names{"physical", "virtual", "single_use"};
  return names.at(static_cast<std::size_t>(form));
}

bool has_expired(Expiry expiry, base::Instant now) {
  const std::chrono::year_month_day today(std::chrono::floor<std::chrono::days>(now));
  return today.year() / today.month() > std::chrono::year(2000 + expiry / 100) / (expiry % 100);
}

base::Result<ProtectedCard> protect_card(const hsm::Keyring& keys, hsm::CardHasher& hasher,
                                         const CardSecrets& secrets,
                                         std::string_view processor_id) {
  const auto pan = base::Pan::parse(secrets.pan);
  if (!pan) return base::fail(ErrorCode::invalid_format, "pan", "must be 8 to 19 digits");
  if (!base::passes_luhn(secrets.pan)) {
    return base::fail(ErrorCode::invalid_value, "pan", "its check digit is wrong");
  }
  for (const auto& valid :
       {wallets::check_label("holder", secrets.holder, wallets::max_name_bytes),
        wallets::check_label("processor_id", processor_id, max_processor_id_bytes)}) {
    if (!valid) return base::fail(valid);
  }
  if (processor_id.find(secrets.pan) != std::string_view::npos) {
    return base::fail(ErrorCode::invalid_value, "processor_id", "must not contain the card number");
  }
  const auto id_as_pan = base::Pan::parse(processor_id);
  return ProtectedCard{
      .pan_hash = hasher.of_pan(*pan),
      .processor_id_hash =
          processor_id.empty() ? hsm::Fingerprint{} : hasher.of_processor_id(processor_id),
      .masked_pan = pan->masked(),
      .processor_id = std::string(processor_id),
      .secrets = keys.seal(secrets_context, tables::to_bytes(secrets)),
      .place = bin_place_of(*pan),
      .processor_id_as_pan = id_as_pan ? std::optional(hasher.of_pan(*id_as_pan)) : std::nullopt};
}

base::Result<CardSecrets> secrets_of(const hsm::Keyring& keys, const CardProfile& profile) {
  return keys.unseal(secrets_context, profile.secrets).map(tables::from_bytes<CardSecrets>);
}

base::Result<CardId> add_card(Tables& tables, const NewCard& card, tables::Step& step) {
  const ProtectedCard& names = card.card;
  const bool has_processor_id = !names.processor_id.empty();
  if (!is_expiry(card.expiry))
    return base::fail(ErrorCode::invalid_format, "expiry", "must be YYMM");
  if (const auto owned = check_owners(tables, card, step); !owned) return base::fail(owned);
  const Program& program = tables.programs.at(card.program);
  if (const auto free = check_names(tables, names, program); !free) return base::fail(free);

  const CardId id = step.next_id(tables.cards);
  const auto index = [&](const hsm::Fingerprint& hash) {
    step.put(tables.card_index, CardIndex{hash.digest, id, hash.key});
  };
  step.put(tables.cards, Card{.id = id,
                              .program = card.program,
                              .wallet = card.wallet,
                              .expiry = card.expiry,
                              .status = card.status,
                              .form = card.form,
                              .customer = card.customer});
  index(names.pan_hash);
  if (has_processor_id) index(names.processor_id_hash);
  step.put(tables.card_profiles, CardProfile{.id = id,
                                             .tenant = program.tenant,
                                             .customer = card.customer,
                                             .masked_pan = names.masked_pan,
                                             .processor_id = names.processor_id,
                                             .secrets = names.secrets,
                                             .imported_as = card.imported_as,
                                             .created = step.now(),
                                             .service_code = card.service_code});
  step.put(tables.wallet_cards, WalletCard{{{card.wallet, id}}});
  if (card.customer) step.put(tables.customer_cards, CustomerCard{{{card.customer, id}}});
  load_credentials(tables, id, card.credentials, step);
  return id;
}

base::Result<> set_card_status(Tables& tables, CardId id, CardStatus status, tables::Step& step) {
  const Card* found = tables.cards.find(id);
  if (found == nullptr) return base::fail(ErrorCode::not_found, "id", "there is no such card");
  if (found->status == status) return {};
  // A lost card may turn out stolen, and either may be closed, but none of them comes back.
  if (is_final(found->status) && status < found->status) {
    return base::fail(
        ErrorCode::conflict, "status",
        fmt::format("the card is {}, which cannot be undone", name_of(found->status)));
  }
  Card card = *found;
  card.status = status;
  step.put(tables.cards, card);
  align_tokens(tables, id, step);
  return {};
}

const Card* find_card(const Tables& tables, const hsm::Fingerprint& hash) {
  const CardIndex* entry = tables.card_index.find(hash.digest);
  return entry != nullptr ? &tables.cards.at(entry->card) : nullptr;
}

bool is_name_taken(const Tables& tables, const hsm::Fingerprint& hash) {
  return tables.card_index.find(hash.digest) != nullptr ||
         tables.device_token_index.find(hash.digest) != nullptr;
}

bool is_name_taken(const tables::Reader& stored, const hsm::Fingerprint& hash) {
  return stored.find<CardIndex>(hash.digest) || stored.find<DeviceTokenIndex>(hash.digest);
}

}  // namespace issuing
