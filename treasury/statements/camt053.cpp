#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/money.hpp"
#include "base/text.hpp"
#include "treasury/statements/formats.hpp"

namespace treasury::statements {
namespace {

using Element = pugi::xml_node;
using ElementPath = std::initializer_list<std::string_view>;

/// Each version of the message has its own namespace, under any prefix or none.
bool is_named(Element element, std::string_view local) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1) == local;
}

std::vector<Element> children_of(Element parent, std::string_view name) {
  std::vector<Element> found;
  for (const Element each : parent.children()) {
    if (is_named(each, name)) found.push_back(each);
  }
  return found;
}

/// A null element if there is none, which has no children and no text.
Element below(Element element, ElementPath path) {
  for (const std::string_view name : path) {
    element = element.find_child([&](Element each) { return is_named(each, name); });
  }
  return element;
}

std::string text_at(Element element, ElementPath path) {
  return tidy(below(element, path).text().get());
}

std::string either(std::string first, std::string second) {
  return first.empty() ? std::move(second) : std::move(first);
}

void add_words(std::string& text, std::string_view words, std::string_view between = " ") {
  if (!words.empty()) text.append(text.empty() ? "" : between).append(words);
}

std::string account_in(Element account) {
  return either(text_at(account, {"Id", "IBAN"}), text_at(account, {"Id", "Othr", "Id"}));
}

/// The day as the bank wrote it, whatever its offset.
std::optional<base::Date> day_in(Element choice) {
  const std::string text = either(text_at(choice, {"Dt"}), text_at(choice, {"DtTm"}));
  const auto day = base::parse_instant(text.substr(0, 10));
  return day ? std::optional(std::chrono::floor<std::chrono::days>(*day)) : std::nullopt;
}

base::Result<Balance> signed_amount(Element amount, std::string_view direction) {
  const std::string currency = base::to_upper(tidy(amount.attribute("Ccy").value()));
  if (!amount || currency.size() != 3) return unreadable("Amt", "it or its Ccy is missing");
  if (direction != "CRDT" && direction != "DBIT") {
    return unreadable("CdtDbtInd", "it must be CRDT or DBIT");
  }
  const auto units = read_decimal(tidy(amount.text().get()), currency);
  if (!units) return unreadable("Amt", units.error().message);
  return Balance{direction == "DBIT" ? -*units : *units, currency};
}

base::Result<Balance> amount_in(Element element) {
  return signed_amount(below(element, {"Amt"}), text_at(element, {"CdtDbtInd"}));
}

template <class T>
tl::unexpected<base::Error> inside(std::string_view place, const base::Result<T>& failed) {
  const auto& [code, field, message] = failed.error();
  return base::fail(code, fmt::format("{}{}{}", place, field.empty() ? "" : ", ", field), message);
}

Nature nature_in(Element element) {
  const Element code = below(element, {"BkTxCd"});
  const Nature nature = nature_of(text_at(code, {"Domn", "Fmly", "SubFmlyCd"}));
  if (nature != Nature::payment) return nature;
  const std::string proprietary = text_at(code, {"Prtry", "Cd"});
  return nature_of(proprietary.substr(0, proprietary.find('+')));
}

void add_details(Entry& entry, Element details) {
  std::string lines;
  std::string references;
  const Element remittance = below(details, {"RmtInf"});
  for (const Element line : children_of(remittance, "Ustrd")) add_words(lines, text_at(line, {}));
  for (const Element structured : children_of(remittance, "Strd")) {
    add_words(references, text_at(structured, {"CdtrRefInf", "Ref"}));
    add_words(entry.searched, text_at(structured, {"AddtlRmtInf"}), " | ");
  }
  add_words(entry.text, either(lines, references));
  for (const std::string& part : {lines, references, text_at(details, {"Refs", "EndToEndId"}),
                                  text_at(details, {"AddtlTxInf"})}) {
    add_words(entry.searched, part, " | ");
  }
  const Element parties = below(details, {"RltdPties"});
  const Element party = below(parties, {entry.amount < 0 ? "Cdtr" : "Dbtr"});
  entry.party = either(text_at(party, {"Nm"}), text_at(party, {"Pty", "Nm"}));
  entry.party_account = account_in(below(parties, {entry.amount < 0 ? "CdtrAcct" : "DbtrAcct"}));
  entry.is_reversal = entry.is_reversal || !below(details, {"RtrInf"}).empty();
  if (entry.nature == Nature::payment) entry.nature = nature_in(details);
}

/// None unless each has an amount in the account's currency, and they add up to the entry.
std::vector<Entry> parts_of(const Entry& bare, const std::vector<Element>& transactions) {
  std::vector<Entry> parts;
  std::int64_t turnover = 0;
  std::int64_t sum = 0;
  for (const Element details : transactions) {
    const Element own = below(details, {"Amt"});
    const auto amount =
        signed_amount(own.empty() ? below(details, {"AmtDtls", "TxAmt", "Amt"}) : own,
                      either(text_at(details, {"CdtDbtInd"}), bare.amount < 0 ? "DBIT" : "CRDT"));
    if (!amount || amount->currency != bare.currency) return {};
    turnover += std::abs(amount->amount);
    if (turnover > base::max_amount) return {};
    sum += amount->amount;
    Entry& part = parts.emplace_back(bare);
    part.amount = amount->amount;
    part.bank_reference = text_at(details, {"Refs", "AcctSvcrRef"});
    add_details(part, details);
  }
  if (sum != bare.amount) parts.clear();
  return parts;
}

base::Result<Entry> read_camt_entry(Element element, std::size_t& entries) {
  const auto amount = amount_in(element);
  if (!amount) return base::fail(amount);
  const auto value = day_in(below(element, {"ValDt"}));
  const Element booking = below(element, {"BookgDt"});
  const auto booked = booking.empty() ? value : day_in(booking);
  if (!booked) return unreadable("BookgDt", "it is missing, or not a date as YYYY-MM-DD");
  const std::string reversal = text_at(element, {"RvslInd"});
  Entry entry{.booked = *booked,
              .value = value.value_or(*booked),
              .amount = amount->amount,
              .currency = amount->currency,
              .nature = nature_in(element),
              .is_reversal = reversal == "true" || reversal == "1"};
  std::vector<Element> transactions;
  for (const Element group : children_of(element, "NtryDtls")) {
    std::ranges::copy(children_of(group, "TxDtls"), std::back_inserter(transactions));
  }
  entries += std::max<std::size_t>(transactions.size(), 1);
  if (entries > max_file_entries) return too_many_entries();
  if (transactions.size() > 1) entry.parts = parts_of(entry, transactions);
  for (const Element details : transactions) add_details(entry, details);
  entry.bank_reference = text_at(element, {"AcctSvcrRef"});
  // A batch that cannot be split must not go whole to the one wallet that it happens to name.
  if (transactions.size() > 1) entry.searched.clear();
  if (transactions.size() <= 1)
    add_words(entry.searched, text_at(element, {"AddtlNtryInf"}), " | ");
  return entry;
}

/// The balance with the first of these codes that the statement has. The pages of a long statement
/// have interim ones: the first opens a page, and the last closes it.
base::Result<Balance> balance_in(Element statement, ElementPath codes, bool closes, bool& interim) {
  std::vector<Element> balances = children_of(statement, "Bal");
  if (closes) std::ranges::reverse(balances);
  for (const std::string_view code : codes) {
    const auto found = std::ranges::find_if(balances, [&](Element balance) {
      return text_at(balance, {"Tp", "CdOrPrtry", "Cd"}) == code;
    });
    if (found == balances.end()) continue;
    interim = code == "ITBD" || text_at(*found, {"Tp", "SubTp", "Cd"}) == "INTM";
    auto balance = amount_in(*found);
    if (!balance) return inside(fmt::format("Bal {}", code), balance);
    const auto day = day_in(below(*found, {"Dt"}));
    if (!day) return unreadable(fmt::format("Bal {}, Dt", code), "it is not a date as YYYY-MM-DD");
    balance->date = *day;
    return balance;
  }
  return unreadable("", fmt::format("it has no Bal of the type {}", *codes.begin()));
}

base::Result<Sheet> read_camt_statement(Element element, std::size_t& entries) {
  Sheet sheet{{.format = Format::camt053,
               .account = account_in(below(element, {"Acct"})),
               .number = text_at(element, {"Id"})}};
  if (sheet.statement.account.empty()) return unreadable("Acct", "it has no IBAN or other id");
  const auto opening = balance_in(element, {"OPBD", "PRCD", "ITBD"}, false, sheet.continues);
  if (!opening) return base::fail(opening);
  const auto closing = balance_in(element, {"CLBD", "ITBD"}, true, sheet.is_continued);
  if (!closing) return base::fail(closing);
  sheet.statement.opening = *opening;
  sheet.statement.closing = *closing;
  std::size_t place = 0;
  for (const Element each : children_of(element, "Ntry")) {
    ++place;
    const std::string status = either(text_at(each, {"Sts", "Cd"}), text_at(each, {"Sts"}));
    if (!status.empty() && status != "BOOK") continue;
    auto entry = read_camt_entry(each, entries);
    if (!entry) return inside(fmt::format("Ntry {}", place), entry);
    sheet.statement.entries.push_back(*std::move(entry));
  }
  return sheet;
}

}  // namespace

base::Result<Sheets> read_camt053(std::string_view bytes) {
  pugi::xml_document document;
  // It expands no entity that a document declares, and fetches nothing.
  if (const auto parsed = document.load_buffer(bytes.data(), bytes.size()); !parsed) {
    const std::string_view before = bytes.substr(0, static_cast<std::size_t>(parsed.offset));
    return unreadable(parsed.encoding == pugi::encoding_utf8
                          ? fmt::format("line {}", std::ranges::count(before, '\n') + 1)
                          : fmt::format("character {}", parsed.offset),
                      "the XML is not well formed: " + base::to_lower(parsed.description()));
  }
  std::vector<Element> statements;
  document.find_node([&](Element each) {
    if (is_named(each, "Stmt") && is_named(each.parent(), "BkToCstmrStmt"))
      statements.push_back(each);
    return false;
  });
  if (statements.empty()) {
    return unreadable("", "this XML is no camt.053 statement: it has no BkToCstmrStmt with a Stmt");
  }
  if (statements.size() > max_file_statements) return too_many_entries();
  Sheets sheets;
  std::size_t entries = 0;
  for (const Element element : statements) {
    auto sheet = read_camt_statement(element, entries);
    if (!sheet) return inside(fmt::format("Stmt {}", sheets.size() + 1), sheet);
    sheets.push_back(*std::move(sheet));
  }
  return sheets;
}

}  // namespace treasury::statements
