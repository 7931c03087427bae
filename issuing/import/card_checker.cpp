#include <boost/unordered/unordered_flat_map.hpp>

#include "base/csv_pan.hpp"
#include "base/text.hpp"
#include "issuing/import/card_rows.hpp"
#include "issuing/import/checker.hpp"
#include "issuing/import/placement.hpp"
#include "ledger/ledger.hpp"
#include "wallets/wallets.hpp"

namespace issuing::imports {
namespace {

using wallets::WalletId;

namespace column {
enum : std::size_t {
  pan,
  expiry,
  currency,
  balance,
  holder,
  psn,
  pvki,
  pvv,
  status,
  tenant,
  program,
  customer,
  wallet,
  processor_id,
  form,
  offset,
  pin_length,
  pvk_version,
  cvk_version,
  atc,
};
}  // namespace column

constexpr std::string_view fingerprint_context = "imported card";

CardStatus read_status(Cells& cells) {
  if (cells[column::status].empty()) return CardStatus::active;
  if (const auto status = parse_card_status(base::to_lower(cells[column::status]))) return *status;
  cells.refuse(column::status,
               "the status must be active, inactive, frozen, lost, stolen or closed");
  return CardStatus::inactive;
}

std::string read_reference(Cells& cells, std::size_t column, std::size_t max_bytes) {
  cells.take(column, check_identifier(cells[column]));
  return cells.label(column, max_bytes);
}

CardForm read_form(Cells& cells) {
  if (cells[column::form].empty()) return CardForm::physical;
  for (const CardForm form : {CardForm::physical, CardForm::virtual_card, CardForm::single_use}) {
    if (base::column_key(cells[column::form]) == base::column_key(name_of(form))) return form;
  }
  cells.refuse(column::form, "the form must be physical, virtual or single_use");
  return {};
}

template <class Number>
std::optional<Number> read_number(Cells& cells, std::size_t column, Number least, Number most) {
  if (cells[column].empty()) return std::nullopt;
  const auto number = base::parse_digits(cells[column]);
  if (number && *number >= least && *number <= most) return static_cast<Number>(*number);
  cells.refuse(column, fmt::format("this must be a decimal number from {} to {}", least, most));
  return std::nullopt;
}

GivenCredentials read_credentials(Cells& cells, const OffsetReader& offsets) {
  using Given = GivenCredentials;
  const auto version = [&](std::size_t column) {
    return read_number<hsm::VersionNumber>(cells, column, 1, Given::max_key_version);
  };
  const auto pin_length =
      read_number(cells, column::pin_length, Given::min_offset_digits, Given::max_offset_digits);
  Given given{.pvv = cells.take(column::pvv, read_digits(cells[column::pvv], 4)),
              .pvki = read_number<std::uint8_t>(cells, column::pvki, 0, 9),
              .offset = cells.take(column::offset, offsets.read(cells[column::offset], pin_length)),
              .pvk_version = version(column::pvk_version).value_or(0),
              .psn = read_number<std::uint8_t>(cells, column::psn, 0, Given::max_psn),
              .cvk_version = version(column::cvk_version),
              .atc = read_number<std::uint16_t>(cells, column::atc, 0, 0xFFFF)};
  if (!given.pvv.empty() && !given.offset.empty()) {
    cells.refuse(column::offset, "a card has a PVV or an offset, not both");
  }
  return given;
}

/// These are stored in the clear, and a label's own check knows only the common issuers' numbers.
void check_references_lack(const base::Pan& pan, Cells& cells) {
  for (const std::size_t place : {column::customer, column::wallet, column::processor_id}) {
    if (cells[place].find(pan.reveal()) == std::string_view::npos) continue;
    cells.refuse(place, "this holds the card number, which is never stored in the clear");
  }
}

class CardChecker final : public Checker {
 public:
  explicit CardChecker(const Checking& checking)
      : checking_(checking),
        hasher_(checking.keys.card_hasher()),
        amounts_(checking.file.decimal_mark) {}

  [[nodiscard]] std::string_view job_kind() const override { return card_job_kind; }

  [[nodiscard]] std::vector<base::CsvColumn> columns() const override {
    return {{"pan", true, {"card_number"}},
            {"expiry", true, {"expiry_date", "expiration", "expiration_date"}},
            {"currency", true, {"currency_code"}},
            {"balance", true, {"opening_balance"}},
            {"holder", true, {"cardholder", "holder_name", "cardholder_name"}},
            {"psn", false, {"pan_sequence_number"}},
            {"pvki", false},
            {"pvv", false},
            {"status", false, {"card_status"}},
            {"tenant", false, {"tenant_id"}},
            {"program", false, {"program_id", "programme"}},
            {"customer", false, {"customer_id", "customer_reference"}},
            {"wallet", false, {"wallet_id", "wallet_reference"}},
            {"processor_id", false, {"processor_card_id"}},
            {"form", false, {"card_form"}},
            {"offset", false, {"pin_offset"}},
            {"pin_length", false},
            {"pvk_version", false},
            {"cvk_version", false},
            {"atc", false, {"chip_counter"}}};
  }

  void learn(const Cells& cells) override {
    amounts_.learn(cells[column::balance]);
    offsets_.learn(cells[column::offset]);
    names_wallets_ = names_wallets_ || !cells[column::wallet].empty();
  }

  [[nodiscard]] bool needs_survey() const override { return names_wallets_; }

  /// Any row of a wallet may be the one with its balance.
  void survey(Cells& cells, const tables::Reader& stored) override {
    const auto tenant = placement(stored).tenant(cells[column::tenant], cells[column::program]);
    const std::string_view name = cells[column::wallet];
    const base::Currency currency = cells.currency(column::currency);
    if (!tenant || name.empty() || name.size() > wallets::Reference::capacity || !cells.is_good()) {
      return;
    }
    SharedWallet& wallet =
        shared_
            .try_emplace({*tenant, name}, SharedWallet{.line = cells.line(), .currency = currency})
            .first->second;
    if (wallet.balance_line != 0 || currency != wallet.currency) return;
    if (const auto balance = amounts_.read(cells[column::balance], currency)) {
      wallet.balance = *balance;
      wallet.balance_line = cells.line();
    }
  }

  void check(Cells& cells, const tables::Reader& stored, Plan& plan) override {
    const auto pan = base::read_pan_cell(cells[column::pan]);
    if (!pan) cells.refuse(column::pan, pan.error().message);
    const hsm::Digest hash = pan ? hasher_.of_pan(*pan).digest : hsm::Digest{};
    const auto entry = pan ? stored.find<CardIndex>(hash) : std::nullopt;
    const Card known = entry ? stored.at<Card>(entry->card) : Card{};

    CardRow row{.line = cells.line(), .values = read_values(cells, known, stored)};
    if (!cells.is_good()) return;
    check_references_lack(*pan, cells);
    if (row.values.wallet.is_given()) check_shared_wallet(cells, row, stored);
    row.values.secrets.pan = pan->reveal();
    scratch_.truncate(0);
    tables::encode(scratch_, row.values);
    row.imported_as = checking_.keys.fingerprint(fingerprint_context, scratch_.view());

    const Seen here{row.line, plan.next_place(), tables::KeyHash()(row.imported_as.digest)};
    if (const auto [first, is_first] = seen_.try_emplace(hash, here); !is_first) {
      if (first->second.values == here.values) return plan.add_copy_of(first->second.place);
      return cells.refuse(
          column::pan,
          fmt::format("this card is also on line {}, with other values", first->second.line));
    }
    if (known.id) return check_known(cells, row, known, stored, plan);
    cells.take(column::pan, placement(stored).admits(row.values.program, *pan));
    if (is_token(*pan, stored)) cells.refuse(column::pan, "a device token has this number");
    check_new(cells, row, stored, plan);
  }

 private:
  struct Seen {
    std::uint32_t line = 0;
    std::uint32_t place = 0;
    std::uint64_t values = 0;  ///< A hash of their keyed fingerprint.
  };

  struct SharedWallet {
    std::int64_t balance = 0;
    std::uint32_t balance_line = 0;  ///< Zero if no row has a balance.
    std::uint32_t line = 0;
    base::Currency currency{};
    bool exists = false;
    bool planned = false;
  };

  const Placement& placement(const tables::Reader& stored) {
    if (!placement_) placement_ = std::make_unique<Placement>(stored, checking_.file.tenant);
    return *placement_;
  }

  CardValues read_values(Cells& cells, const Card& known, const tables::Reader& stored) {
    CardValues values;
    values.expiry = cells.take(column::expiry, read_expiry(cells[column::expiry]));
    values.currency = cells.currency(column::currency);
    const std::string_view balance = cells[column::balance];
    const bool shared = !cells[column::wallet].empty();
    if (values.currency != base::Currency::none && !(shared && balance.empty())) {
      values.own_balance = cells.take(column::balance, amounts_.read(balance, values.currency));
    }
    values.secrets.holder = cells.label(column::holder, wallets::max_name_bytes);
    values.credentials = read_credentials(cells, offsets_);
    values.form = read_form(cells);
    values.status = read_status(cells);
    values.tenant = cells.take(
        column::tenant, placement(stored).tenant(cells[column::tenant], cells[column::program]));
    if (values.tenant) {
      values.program = read_program(cells, values.tenant, known, stored);
      values.customer =
          read_name<wallets::Customer>(cells, column::customer, values.tenant, stored);
      values.wallet = read_name<wallets::Wallet>(cells, column::wallet, values.tenant, stored);
    }
    values.processor_id = read_reference(cells, column::processor_id, max_processor_id_bytes);
    return values;
  }

  ProgramId read_program(Cells& cells, base::TenantId tenant, const Card& known,
                         const tables::Reader& stored) {
    auto program = placement(stored).program(tenant, cells[column::program]);
    // The tenant may have gained a second program since this file was first imported.
    if (!program && cells[column::program].empty() && known.id &&
        stored.at<Program>(known.program).tenant == tenant) {
      return known.program;
    }
    return cells.take(column::program, std::move(program));
  }

  template <tables::Row R>
  Named<tables::KeyOf<R>> read_name(Cells& cells, std::size_t column, base::TenantId tenant,
                                    const tables::Reader& stored) const {
    const auto id = checking_.ids.parse<tables::KeyOf<R>>(cells[column]);
    if (!id) return {.reference = read_reference(cells, column, wallets::Reference::capacity)};
    const auto row = stored.find<R>(*id);
    if (!row || row->tenant != tenant) cells.refuse(column, "the tenant has nothing with this id");
    return {*id};
  }

  SharedWallet& shared_wallet(const Cells& cells, base::TenantId tenant) {
    return shared_[{tenant, cells[column::wallet]}];
  }

  /// Moves the row's balance to its wallet, and holds it against the other rows and the store.
  void check_shared_wallet(Cells& cells, CardRow& row, const tables::Reader& stored) {
    CardValues& values = row.values;
    const std::int64_t balance = std::exchange(values.own_balance, 0);
    const bool has_balance = !cells[column::balance].empty();
    SharedWallet& wallet = shared_wallet(cells, values.tenant);
    if (wallet.balance_line != 0) row.shared_balance = wallet.balance;

    WalletId existing = values.wallet.id;
    if (!existing) {
      const wallets::ReferenceKey key{values.tenant, cells[column::wallet]};
      if (const auto found = stored.find<wallets::WalletByReference>(key)) existing = found->wallet;
    }
    wallet.exists = static_cast<bool>(existing);
    if (existing) {
      const std::int64_t opened_with =
          stored.find<ImportedWallet>(existing).value_or(ImportedWallet{}).opening_balance;
      if (stored.at<ledger::Account>(account_of(existing)).currency != values.currency) {
        cells.refuse(column::currency, "the wallet exists, in another currency");
      } else if (has_balance && balance != opened_with) {
        cells.refuse(column::balance,
                     "the wallet exists, with another opening balance; leave the balance empty");
      }
    } else if (wallet.currency != values.currency) {
      cells.refuse(column::currency,
                   fmt::format("line {} gives this wallet another currency", wallet.line));
    } else if (wallet.balance_line == 0) {
      cells.refuse(column::balance, "the wallet is new, and none of its rows has a balance");
    } else if (has_balance && balance != wallet.balance) {
      cells.refuse(column::balance,
                   fmt::format("line {} gives this wallet another balance; repeat that one, or "
                               "leave this empty",
                               wallet.balance_line));
    }
  }

  /// Another tenant's card gets the same words, and can never match: the tenant is in the values.
  static void check_known(Cells& cells, const CardRow& row, const Card& known,
                          const tables::Reader& stored, Plan& plan) {
    if (stored.at<CardProfile>(known.id).imported_as == row.imported_as) {
      return plan.add_known({known.id.number, known.wallet.number});
    }
    cells.refuse(column::pan,
                 "this number is in use by a card that was not imported with these values, and an "
                 "import never changes a card");
  }

  bool is_token(const base::Pan& number, const tables::Reader& stored) {
    return placement(stored).has_tokens() &&
           stored.find<DeviceTokenIndex>(hasher_.of_pan(number).digest);
  }

  void check_new(Cells& cells, const CardRow& row, const tables::Reader& stored, Plan& plan) {
    const CardValues& values = row.values;
    if (!values.processor_id.empty()) {
      const hsm::Digest hash = hasher_.of_processor_id(values.processor_id).digest;
      if (const auto [first, is_first] = seen_.try_emplace(hash, Seen{row.line}); !is_first) {
        cells.refuse(column::processor_id,
                     fmt::format("the card on line {} has this id too", first->second.line));
      } else if (stored.find<CardIndex>(hash)) {
        cells.refuse(column::processor_id, "another card has this id");
      } else if (const auto number = base::Pan::parse(values.processor_id);
                 number && is_token(*number, stored)) {
        cells.refuse(column::processor_id, "a device token has this number");
      }
    }
    std::int64_t posted = values.own_balance;
    if (values.wallet.is_given()) {
      SharedWallet& wallet = shared_wallet(cells, values.tenant);
      if (!wallet.exists && !std::exchange(wallet.planned, true)) posted = wallet.balance;
    }
    check_total(cells, {values.tenant, ledger::Role::migration, values.currency}, posted, stored);
    if (cells.is_good()) plan.add_new(row);
  }

  void check_total(Cells& cells, const ledger::SystemAccountKey& key, std::int64_t balance,
                   const tables::Reader& stored) {
    const auto [total, is_first] = migration_balances_.try_emplace(key, 0);
    if (const auto account = is_first ? stored.find<ledger::SystemAccount>(key) : std::nullopt) {
      total->second = stored.at<ledger::Account>(account->account).posted;
    }
    if (std::abs(total->second - balance) > ledger::max_balance) {
      return cells.refuse(column::balance,
                          "the opening balances add up to more than a ledger holds");
    }
    total->second -= balance;
  }

  template <class Key, class Value>
  using Map = boost::unordered_flat_map<Key, Value, tables::KeyHash>;

  Checking checking_;
  hsm::CardHasher hasher_;
  base::AmountReader amounts_;
  OffsetReader offsets_;
  bool names_wallets_ = false;
  std::unique_ptr<Placement> placement_;
  Map<hsm::Digest, Seen> seen_;  ///< Card numbers and processors' ids.
  Map<wallets::ReferenceKey, SharedWallet> shared_;
  Map<ledger::SystemAccountKey, std::int64_t> migration_balances_;
  tables::Buffer scratch_;
};

}  // namespace

std::unique_ptr<Checker> make_card_checker(const Checking& checking) {
  return std::make_unique<CardChecker>(checking);
}

}  // namespace issuing::imports
