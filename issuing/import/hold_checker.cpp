#include <boost/unordered/unordered_flat_map.hpp>

#include "base/csv_pan.hpp"
#include "base/text.hpp"
#include "issuing/import/checker.hpp"
#include "issuing/import/hold_rows.hpp"
#include "ledger/ledger.hpp"

namespace issuing::imports {
namespace {

namespace chrono = std::chrono;

namespace hold_column {
enum : std::size_t {
  pan,
  processor_id,
  amount,
  currency,
  merchant_amount,
  merchant_currency,
  type,
  reference,
  approval_code,
  stan,
  transmission_time,
  acquirer,
  terminal,
  trace_id,
  mcc,
  merchant_id,
  merchant_name,
  authorized_at,
  expires_at,
  preauthorization,
};
}  // namespace hold_column

constexpr std::array naming_columns{hold_column::reference, hold_column::approval_code,
                                    hold_column::stan, hold_column::trace_id};

Operation read_type(Cells& cells) {
  using enum Operation;
  const std::string written = base::column_key(cells[hold_column::type]);
  if (written.empty()) return purchase;
  for (const Operation type : {purchase, cash, cashback, quasi_cash, funding, refund, deposit}) {
    if (written == base::column_key(name_of(type))) return type;
  }
  cells.refuse(hold_column::type,
               "the type must be purchase, cash, cashback, quasi_cash, funding, refund or deposit");
  return unknown;
}

template <class Number>
Number read_number(Cells& cells, std::size_t column, std::size_t digits) {
  const std::string text = cells.take(column, read_digits(cells[column], digits));
  return static_cast<Number>(base::parse_digits(text).value_or(0));
}

template <std::size_t N>
void read_into(base::InlineString<N>& code, Cells& cells, std::size_t column, Width width) {
  code = std::string_view(cells.take(column, read_code(cells[column], N, width)));
}

/// It is only ever shown, so a long one is cut rather than refused.
std::string read_merchant_name(std::string_view cell) {
  std::string name = base::mask_pans_in(base::printable(cell));
  name.resize(std::min(name.size(), decltype(Message::merchant_name)::capacity));
  while (!base::is_utf8(name)) name.pop_back();
  return name;
}

/// So that a file means the same after a spreadsheet has saved it.
std::string_view without_leading_zeros(std::string_view text) {
  if (base::all_digits(text))
    text.remove_prefix(std::min(text.find_first_not_of('0'), text.size()));
  return text;
}

/// FNV-1a. It is stored, so it must never change.
std::uint64_t hash_of_name(char kind, std::string_view name) {
  name = without_leading_zeros(name);
  if (name.empty()) return 0;
  std::uint64_t hash = 0xCBF29CE484222325;
  const auto add = [&](char c) { hash = (hash ^ static_cast<std::uint8_t>(c)) * 0x100000001B3; };
  add(kind);
  std::ranges::for_each(name, add);
  return hash;
}

HoldNames names_of(const Message& message) {
  return {hash_of_name('r', message.reference.view()),
          hash_of_name('i', message.trace_id.view()),
          hash_of_name('a', message.approval_code.view()),
          hash_of_name('s', std::to_string(message.name.stan)),
          hash_of_name('d', std::to_string(message.name.sent)),
          hash_of_name('t', message.terminal.view())};
}

/// Leaves out what a spreadsheet drops and we cannot restore: some zeros, and a time's seconds.
hsm::Fingerprint fingerprint_of(const hsm::Keyring& keys, HoldValues values) {
  Message& message = values.message;
  message.trace_id = without_leading_zeros(message.trace_id.view());
  message.merchant_id = without_leading_zeros(message.merchant_id.view());
  const auto to_minutes = [](std::optional<base::Instant>& time) {
    if (time) time = chrono::floor<chrono::minutes>(*time);
  };
  to_minutes(values.authorized);
  to_minutes(values.expires);
  return keys.fingerprint("imported hold", tables::to_bytes(values));
}

class HoldChecker final : public Checker {
 public:
  explicit HoldChecker(const Checking& checking)
      : checking_(checking),
        hasher_(checking.keys.card_hasher()),
        amounts_(checking.file.decimal_mark),
        dates_(checking.file.date_order) {}

  [[nodiscard]] std::string_view job_kind() const override { return hold_job_kind; }

  [[nodiscard]] std::vector<base::CsvColumn> columns() const override {
    return {{"pan", false, {"card_number"}},
            {"processor_id", false, {"processor_card_id"}},
            {"amount", true, {"billing_amount"}},
            {"currency", true, {"billing_currency"}},
            {"merchant_amount", false},
            {"merchant_currency", false},
            {"type", false},
            {"reference", false, {"rrn", "retrieval_reference", "retrieval_reference_number"}},
            {"approval_code", false, {"auth_code", "authorization_code", "authorisation_code"}},
            {"stan", false},
            {"transmission_time", false, {"transmission_date_time"}},
            {"acquirer", false, {"acquirer_id"}},
            {"terminal", false, {"terminal_id"}},
            {"trace_id", false},
            {"mcc", false, {"merchant_category"}},
            {"merchant_id", false},
            {"merchant_name", false},
            {"authorized_at", false, {"authorised_at"}},
            {"expires_at", false},
            {"preauthorization", false, {"preauthorisation", "preauth"}}};
  }

  [[nodiscard]] std::vector<base::CsvError> check_header(
      const base::CsvReader& reader) const override {
    std::vector<base::CsvError> faults;
    const auto has = [&](std::size_t column) { return reader.has_column(column); };
    if (!has(hold_column::pan) && !has(hold_column::processor_id)) {
      faults.push_back(
          {reader.header_line(), "pan", "the header needs this column or processor_id"});
    }
    if (std::ranges::none_of(naming_columns, has)) {
      faults.push_back({reader.header_line(), "reference",
                        "the header needs this column, approval_code, stan or trace_id"});
    }
    return faults;
  }

  void learn(const Cells& cells) override {
    for (const auto place : {hold_column::amount, hold_column::merchant_amount})
      amounts_.learn(cells[place]);
    for (const auto place :
         {hold_column::transmission_time, hold_column::authorized_at, hold_column::expires_at}) {
      dates_.learn(cells[place]);
    }
  }

  void check(Cells& cells, const tables::Reader& stored, Plan& plan) override {
    HoldRow row{.line = cells.line()};
    const Card card = read_card(cells, row.card_hash, stored);
    const base::Money held = read_money(cells, hold_column::amount, hold_column::currency);
    row.values = {.card = card.id, .message = read_message(cells, held)};
    read_times(cells, row.values);
    if (!card.id) return;
    const auto wallet = stored.at<ledger::Account>(account_of(card.wallet));
    if (held.currency != base::Currency::none && held.currency != wallet.currency) {
      cells.refuse(hold_column::currency,
                   fmt::format("the card's wallet is in {}; give the amount held in that, and the "
                               "merchant's in merchant_amount and merchant_currency",
                               base::currency_code(wallet.currency)));
    }
    check_codes_lack_number(cells, card.id, stored);
    if (!cells.is_good()) return;
    row.names = names_of(row.values.message);
    row.imported_as = fingerprint_of(checking_.keys, row.values);
    if (!is_new(cells, row, stored, plan)) return;

    std::int64_t& total = held_.try_emplace(wallet.id, wallet.held).first->second;
    if (held.minor_units > ledger::max_balance - total) {
      return cells.refuse(hold_column::amount,
                          "the wallet's holds add up to more than a ledger holds");
    }
    total += held.minor_units;
    remember(row, plan.next_place());
    plan.add_new(row);
  }

 private:
  struct Seen {
    std::uint32_t line = 0;
    std::uint32_t place = 0;
    HoldNames names;
    hsm::Digest values{};
  };

  /// Another tenant's card is as unknown as one that does not exist.
  Card find_visible(Cells& cells, std::size_t column, const hsm::Fingerprint& hash,
                    const tables::Reader& stored) const {
    if (const auto entry = stored.find<CardIndex>(hash.digest)) {
      const auto card = stored.at<Card>(entry->card);
      const base::TenantId scope = checking_.file.tenant;
      if (!scope || stored.at<ledger::Account>(account_of(card.wallet)).tenant == scope)
        return card;
    }
    cells.refuse(column, "there is no such card; import the cards first");
    return {};
  }

  Card read_card(Cells& cells, hsm::Fingerprint& hash, const tables::Reader& stored) {
    Card card;
    const std::string_view processor_id = cells[hold_column::processor_id];
    if (processor_id.empty() || !cells[hold_column::pan].empty()) {
      const auto pan = base::read_pan_cell(cells[hold_column::pan]);
      if (!pan) cells.refuse(hold_column::pan, pan.error().message);
      if (pan) card = find_visible(cells, hold_column::pan, hash = hasher_.of_pan(*pan), stored);
    }
    if (processor_id.empty()) return card;
    cells.take(hold_column::processor_id, check_identifier(processor_id));
    if (!cells.is_good()) return {};
    hash = hasher_.of_processor_id(processor_id);
    const Card by_id = find_visible(cells, hold_column::processor_id, hash, stored);
    if (card.id && by_id.id && card.id != by_id.id) {
      cells.refuse(hold_column::processor_id,
                   "this is another card's than the one in the column pan");
    }
    return by_id;
  }

  base::Money read_money(Cells& cells, std::size_t amount_column,
                         std::size_t currency_column) const {
    const base::Currency currency = cells.currency(currency_column);
    if (currency == base::Currency::none) return {};
    const auto amount = amounts_.read(cells[amount_column], currency);
    if (amount && *amount <= 0) {
      cells.refuse(amount_column,
                   "the amount must be above zero; for a credit, give the type refund");
    }
    return {cells.take(amount_column, amount), currency};
  }

  void read_merchant_amount(Cells& cells, Message& message) const {
    if (cells[hold_column::merchant_amount].empty() &&
        cells[hold_column::merchant_currency].empty())
      return;
    const base::Money asked =
        read_money(cells, hold_column::merchant_amount, hold_column::merchant_currency);
    if (!cells.is_good() || asked == message.amount) return;
    if (asked.currency == message.amount.currency) {
      return cells.refuse(hold_column::merchant_amount,
                          "in the wallet's own currency, this must equal the amount held");
    }
    message.billing = std::exchange(message.amount, asked);
  }

  Message read_message(Cells& cells, base::Money held) const {
    Message message{.name = {.kind = Kind::authorization}, .amount = held};
    read_merchant_amount(cells, message);
    message.operation = read_type(cells);
    read_into(message.reference, cells, hold_column::reference, Width::fixed);
    read_into(message.approval_code, cells, hold_column::approval_code, Width::fixed);
    message.name.stan = read_number<std::uint32_t>(cells, hold_column::stan, 6);
    message.name.sent =
        cells.take(hold_column::transmission_time,
                   read_transmission_time(cells[hold_column::transmission_time], dates_));
    message.name.acquirer = read_number<std::uint64_t>(cells, hold_column::acquirer, 11);
    read_into(message.terminal, cells, hold_column::terminal, Width::fixed);
    read_into(message.trace_id, cells, hold_column::trace_id, Width::variable);
    message.merchant_category = read_number<std::uint16_t>(cells, hold_column::mcc, 4);
    read_into(message.merchant_id, cells, hold_column::merchant_id, Width::variable);
    message.merchant_name = std::string_view(read_merchant_name(cells[hold_column::merchant_name]));
    message.preauthorization = cells.take(hold_column::preauthorization,
                                          read_yes_no(cells[hold_column::preauthorization]));
    if (std::ranges::all_of(naming_columns, [&](std::size_t place) {
          return without_leading_zeros(cells[place]).empty();
        })) {
      cells.refuse(hold_column::reference,
                   "no reversal or clearing record could find this hold; give a reference, an "
                   "approval_code, a stan or a trace_id");
    }
    return message;
  }

  std::optional<base::Instant> read_time(Cells& cells, std::size_t column) const {
    if (cells[column].empty()) return std::nullopt;
    const auto time = dates_.read(cells[column]);
    if (time) return *time;
    cells.refuse(column, time.error().message);
    return std::nullopt;
  }

  void read_times(Cells& cells, HoldValues& values) const {
    constexpr chrono::days one_day(1);
    const auto authorized = read_time(cells, hold_column::authorized_at);
    auto expires = read_time(cells, hold_column::expires_at);
    // A date alone means the whole of that day, and a spreadsheet may show it with 00:00.
    if (expires && *expires == chrono::floor<chrono::days>(*expires)) *expires += one_day;
    // A day's grace, for a local time that has no offset.
    if (authorized && *authorized > checking_.file.now + one_day) {
      cells.refuse(hold_column::authorized_at, "this is in the future; are day and month swapped?");
    } else if (authorized && expires && *expires < *authorized) {
      cells.refuse(hold_column::expires_at, "this is before authorized_at");
    } else if (expires &&
               *expires > checking_.file.now + chrono::days(HoldPolicy::max_days) + one_day) {
      cells.refuse(hold_column::expires_at,
                   fmt::format("a hold lasts at most {} days from now", HoldPolicy::max_days));
    }
    values.authorized = authorized;
    values.expires = expires;
  }

  /// These are stored in the clear. Honest ones pass the Luhn check too often to refuse all that
  /// do.
  void check_codes_lack_number(Cells& cells, CardId card, const tables::Reader& stored) {
    for (const auto place :
         {hold_column::reference, hold_column::trace_id, hold_column::merchant_id}) {
      const auto pan = base::Pan::parse(cells[place]);
      if (!pan || !base::passes_luhn(pan->reveal())) continue;
      const auto entry = stored.find<CardIndex>(hasher_.of_pan(*pan).digest);
      if (entry && entry->card == card) {
        cells.refuse(place, "this is the card number, which is never stored in the clear");
      }
    }
  }

  /// Otherwise it has refused the row, or planned it as known or as a copy.
  bool is_new(Cells& cells, const HoldRow& row, const tables::Reader& stored, Plan& plan) const {
    const auto refuse = [&](std::string cause) {
      cells.refuse(
          *std::ranges::find_if(naming_columns, [&](auto at) { return !cells[at].empty(); }),
          std::move(cause));
    };
    for (const ImportedHold::Key& key : keys_of(row.values.card, row.names)) {
      if (const auto known = stored.find<ImportedHold>(key);
          known && are_one_hold(known->names, row.names)) {
        known->imported_as == row.imported_as
            ? plan.add_known({known->transaction.number})
            : refuse("this hold was imported with other values, and an import never changes one");
        return false;
      }
      const auto found = places_.find(key);
      if (found == places_.end()) continue;
      const Seen& first = seen_[found->second];
      if (!are_one_hold(first.names, row.names)) continue;
      first.values == row.imported_as.digest
          ? plan.add_copy_of(first.place)
          : refuse(fmt::format("this hold is also on line {}, with other values; give an "
                               "authorization and its increments as one row",
                               first.line));
      return false;
    }
    return true;
  }

  void remember(const HoldRow& row, std::uint32_t place) {
    for (const ImportedHold::Key& key : keys_of(row.values.card, row.names)) {
      places_[key] = seen_.size();
    }
    seen_.push_back({row.line, place, row.names, row.imported_as.digest});
  }

  Checking checking_;
  hsm::CardHasher hasher_;
  base::AmountReader amounts_;
  DateReader dates_;
  std::vector<Seen> seen_;
  boost::unordered_flat_map<ImportedHold::Key, std::size_t, tables::KeyHash> places_;
  boost::unordered_flat_map<ledger::AccountId, std::int64_t, tables::KeyHash> held_;
};

}  // namespace

std::unique_ptr<Checker> make_hold_checker(const Checking& checking) {
  return std::make_unique<HoldChecker>(checking);
}

}  // namespace issuing::imports
