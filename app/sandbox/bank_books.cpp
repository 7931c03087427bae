#include "app/sandbox/bank_books.hpp"

namespace app::sandbox {

std::string BankBooks::credit(const std::string& name, const Transfer& transfer,
                              std::string_view refusal) {
  if (!refusal.empty()) return enter(name, transfer, std::string(refusal));
  return enter(name, transfer, accounts.contains(transfer.to) ? "00" : "14");
}

std::string BankBooks::debit(const std::string& name, const Transfer& transfer) {
  return enter(name, transfer, check_debit(transfer));
}

std::string BankBooks::check_debit(const Transfer& transfer) const {
  const auto from = accounts.find(transfer.from);
  if (from == accounts.end() || !(transfer.to.starts_with('W') || accounts.contains(transfer.to)))
    return "14";
  return from->second < transfer.amount + transfer.fee ? "51" : "00";
}

std::string BankBooks::enter(const std::string& name, const Transfer& transfer, std::string code) {
  const auto [entry, is_new] = entries_.try_emplace(name, Entry{transfer, std::move(code)});
  if (is_new && entry->second.code == "00") move(transfer, 1);
  return entry->second.code;
}

void BankBooks::reverse(const std::string& name) {
  Entry& entry = entries_[name];
  if (entry.code == "00") move(entry.transfer, -1);
  entry.code = "12";
}

void BankBooks::move(const Transfer& transfer, std::int64_t sign) {
  const std::int64_t amount = sign * transfer.amount;
  if (transfer.from.starts_with('W')) {
    position += amount;
  } else {
    accounts[transfer.from] -= amount + sign * transfer.fee;
  }
  if (transfer.to.starts_with('W')) {
    position -= amount;
  } else {
    accounts[transfer.to] += amount;
  }
  fees += sign * transfer.fee;
}

}  // namespace app::sandbox
