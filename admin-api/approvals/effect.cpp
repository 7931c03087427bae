#include "admin-api/approvals/effect.hpp"

#include "admin-api/audit.hpp"
#include "admin-api/routes/accounts.hpp"
#include "issuing/tables.hpp"
#include "wallets/friendly_id.hpp"

namespace admin_api {
namespace {

/// An account from `first_new` on has no id to show: a preview takes it back.
JsonArray effect_lines(const Change& change, const ledger::Posting& posting,
                       ledger::AccountId first_new) {
  JsonArray lines;
  for (const ledger::Line& line : posting.lines) {
    const ledger::Account& account = change.services.issuing.ledger.accounts.at(line.account);
    lines.push_back(
        JsonObject{{"account_id", account.id < first_new ? show_account(change, account) : Json()},
                   {"tenant_id", change.show(account.tenant)},
                   {"role", name_of(account.role)},
                   {"currency", Context::show(account.currency)},
                   {"amount", line.amount},
                   {"balance", line.balance}});
  }
  return lines;
}

bool names_a_balance(std::string_view key) {
  return key == "posted" || key == "held" || key == "available" || key == "balance" ||
         key.ends_with("_balance") || key.ends_with("_available") || key.ends_with("_after");
}

bool is_id_or_time(std::string_view text, const base::PublicIds& ids) {
  return !text.empty() && (is_generated_id(text, ids) || base::parse_instant(text) ||
                           (text.front() >= 'A' && text.front() <= 'Z' &&
                            wallets::parse_friendly_id(text.front(), text)));
}

void blank_what_moves(Json& value, const base::PublicIds& ids) {
  if (JsonObject* object = value.if_object()) {
    for (auto& member : *object) {
      if (names_a_balance(member.key()) || member.key() == "id") member.value() = nullptr;
      blank_what_moves(member.value(), ids);
    }
  } else if (JsonArray* array = value.if_array()) {
    for (Json& item : *array) blank_what_moves(item, ids);
  } else if (value.is_string() && is_id_or_time(value.get_string(), ids)) {
    value = "";
  }
}

JsonObject essence_of(JsonObject effect, const base::PublicIds& ids) {
  blank_what_moves(effect.at("reply"), ids);
  for (Json& posting : effect.at("postings").as_array()) {
    for (Json& item : posting.at("lines").as_array()) {
      JsonObject& line = item.as_object();
      line.erase("balance");
      // Tenant, role and currency name a system account, which may have been opened meanwhile.
      const auto role = parse_account_role(line.at("role").as_string());
      if (role && !is_wallet(*role)) line.erase("account_id");
    }
  }
  return effect;
}

}  // namespace

base::Result<JsonObject, Refusal> run_for_effect(const Command& command, Change& change) {
  ledger::Tables& books = change.services.issuing.ledger;
  const ledger::AccountId first_new = change.step.next_id(books.accounts);
  ledger::PostingId id = change.step.next_id(books.postings);
  Outcome outcome = command(change);
  if (!outcome) return tl::unexpected(outcome.error());
  JsonArray postings;
  for (; id < change.step.next_id(books.postings); ++id.number) {
    const ledger::Posting& posting = change.step.at(books.postings, id);
    postings.push_back(JsonObject{{"purpose", name_of(posting.purpose)},
                                  {"lines", effect_lines(change, posting, first_new)}});
  }
  return JsonObject{{"status", outcome->status},
                    {"reply", std::move(outcome->body)},
                    {"postings", std::move(postings)}};
}

bool is_same_effect(const JsonObject& one, const JsonObject& other, const base::PublicIds& ids) {
  return essence_of(one, ids) == essence_of(other, ids);
}

}  // namespace admin_api
