#include "tests/simulation/model/cards.hpp"

#include <algorithm>

namespace simulation {
namespace {

bool posts(Says says) {
  return says == Says::purchase || says == Says::posting_advice || says == Says::completion;
}

void start_clock(Sale& sale, Instant now) {
  sale.expires = floor<std::chrono::seconds>(now) + std::chrono::days(sale.is_refund ? 5 : 7);
}

void reduce(Sale& sale, Says original, Amount left) {
  if (!posts(original)) {
    sale.pending = std::clamp<Amount>(left - sale.cleared, 0, sale.pending);
  } else if (!sale.is_presented) {
    sale.posted = std::min(sale.posted, left);
  }
}

/// One message, the first time that it is decided.
struct Hearing {
  Cards& cards;
  Books& books;
  const CardMessage& message;
  const CardAnswer& seen;
  Instant now;

  void apply_early_reversals(Sale& sale) const {
    const auto early = cards.left_by_early_reversals.find(message.number);
    if (early != cards.left_by_early_reversals.end()) reduce(sale, message.says, early->second);
  }

  [[nodiscard]] bool was_reversed_in_full() const {
    const auto early = cards.left_by_early_reversals.find(message.number);
    return early != cards.left_by_early_reversals.end() && early->second == 0;
  }

  [[nodiscard]] Sale with(Sale sale, Amount amount) const {
    cards.open(sale, message.card, message.is_refund);
    (posts(message.says) ? sale.posted : sale.pending) += amount;
    sale.has_posted = posts(message.says);
    start_clock(sale, now);
    return sale;
  }

  [[nodiscard]] Amount grant(const Sale& sale) const {
    const Account account = card_accounts[message.card];
    if (message.is_late || message.card == unknown_card || was_reversed_in_full()) return 0;
    if (message.is_refund) return message.amount;
    // That depends on how far the chain has been read, so Tokens only bounds it.
    if (is_mirror(account)) return seen.waits ? message.amount : seen.granted;
    const Amount free = std::max<Amount>(books[account].available(), 0);
    const auto fits = [&](Amount part) { return with(sale, part).taken() - sale.taken() <= free; };
    if (fits(message.amount)) return message.amount;
    Amount part = message.takes_a_part ? std::min(message.amount, free) : 0;
    while (part > 0 && !fits(part)) --part;
    return part;
  }

  [[nodiscard]] bool has_its_reason_to_decline() const {
    if (message.is_late) return seen.reason == "deadline_passed";
    if (message.card == unknown_card) return seen.reason == "unknown_card";
    if (was_reversed_in_full()) return seen.reason == "already_reversed";
    return seen.reason == "insufficient_funds" || is_mirror(card_accounts[message.card]);
  }

  [[nodiscard]] std::string_view request() const {
    const Sale& named = cards.sales[message.sale];
    const bool is_stray =
        message.says == Says::increment && (named.pending == 0 || named.is_presented);
    const Number number = is_stray ? message.number : message.sale;
    Sale& sale = cards.sales[number];
    const Amount granted = grant(sale);
    if (seen.waits) {
      expect(message.card == escrow_card && granted > 0, "a request waits for nothing");
      const Amount reserved = with(sale, granted).taken() - sale.taken();
      books[escrow_mirror].held += cards.waiting[message.number] = reserved;
      return "card: waits for escrow";
    }
    expect(seen.granted == granted, "a request was granted another amount");
    expect(granted > 0 || has_its_reason_to_decline(), "a decline has another reason");
    cards.sale_of_transaction[seen.transaction] = number;
    if (granted == 0) return was_reversed_in_full() ? "card: overtaken" : "card: declined";
    const Changing changing(books, sale);
    sale = with(sale, granted);
    apply_early_reversals(sale);
    if (granted < message.amount)
      return number == message.number ? "card: partly approved" : "card: partly incremented";
    return message.says == Says::increment ? "card: incremented" : "card: approved";
  }

  [[nodiscard]] std::string_view advice() const {
    expect(seen.granted > 0, "an advice was declined");
    Sale& sale = cards.sales[message.sale];
    cards.sale_of_transaction[seen.transaction] = message.sale;
    const bool can_hold = !sale.has_posted && message.card != unknown_card;
    if (sale.is_presented || (!posts(message.says) && !can_hold)) return "card: advice too late";
    const Changing changing(books, sale);
    cards.open(sale, message.card, message.is_refund);
    if (sale.pending == 0) start_clock(sale, now);
    sale.has_posted = posts(message.says);
    sale.pending = sale.has_posted ? 0 : message.amount;
    sale.posted = sale.has_posted ? message.amount : 0;
    apply_early_reversals(sale);
    return "card: advised";
  }

  [[nodiscard]] std::string_view reversal() const {
    expect(seen.granted > 0, "a reversal was declined");
    if (!cards.answers.contains(message.original)) {
      Amount& left =
          cards.left_by_early_reversals.try_emplace(message.original, message.amount).first->second;
      left = std::min(left, message.amount);
      return "card: reversal came first";
    }
    Sale& sale = cards.sales[message.sale];
    const Changing changing(books, sale);
    reduce(sale, message.original_says, message.amount);
    return "card: reversed";
  }

  [[nodiscard]] std::string_view decide() const {
    switch (message.says) {
      case Says::authorization:
      case Says::purchase:
      case Says::increment: return request();
      case Says::reversal: return reversal();
      default: return advice();
    }
  }
};

}  // namespace

Amount Sale::held() const {
  if (is_refund || pending == 0) return 0;
  return posted == 0 ? pending + tariff.on(pending).total() : pending;
}

Amount Sale::taken() const {
  return is_refund ? -posted : posted + tariff.on(posted).total() + held();
}

void Sale::enter(const Entry& entry) const {
  entry.move(account, against, is_refund ? -posted : posted);
  entry.charge(account, tariff.on(posted));
  entry.hold(account, held());
}

void Cards::open(Sale& sale, Card card, bool is_refund) const {
  if (sale.account != unused) return;
  sale.account = card_accounts[card];
  sale.is_refund = is_refund;
  if (!is_refund && card != unknown_card) sale.tariff = tariff;
}

std::string_view Cards::take(Books& books, const CardMessage& message, const CardAnswer& seen,
                             Instant now) {
  if (const auto reserved = waiting.find(message.number); reserved != waiting.end()) {
    if (message.is_back_from_waiting) {
      books[escrow_mirror].held -= waiting.extract(reserved).mapped();
    } else if (!message.is_late && !answers.contains(message.number)) {
      expect(seen.waits && seen.is_repeat, "a repeat did not wait for its first copy");
      return "card: repeat waits";
    }
  }
  if (const auto first = answers.find(message.number); first != answers.end()) {
    expect(
        seen.is_repeat && (first->second.empty() ? seen.granted == 0 : seen.bytes == first->second),
        "a repeat got another answer");
    return "card: repeated";
  }
  expect(!seen.is_repeat, "a new message was taken for a repeat");
  const std::string_view outcome = Hearing{*this, books, message, seen, now}.decide();
  if (!seen.waits) answers[message.number] = seen.bytes;
  return outcome;
}

void Cards::abandon(Books& books, Number request) {
  const auto reserved = waiting.extract(request);
  if (!reserved) return;
  books[escrow_mirror].held -= reserved.mapped();
  answers.try_emplace(request);
}

void Cards::expire(Books& books, std::uint64_t transaction, Instant now) {
  Sale& sale = sales.at(sale_of_transaction.at(transaction));
  expect(sale.pending > 0 && sale.expires <= now, "a hold was released before its time");
  const Changing changing(books, sale);
  sale.pending = 0;
}

std::vector<Number> Cards::overdue(Instant now) const {
  std::vector<Number> numbers;
  for (const auto& [number, sale] : sales) {
    if (sale.pending > 0 && sale.expires + std::chrono::seconds(1) <= now)
      numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

bool Cards::has_holds() const {
  return !waiting.empty() ||
         std::ranges::any_of(sales, [](const auto& entry) { return entry.second.pending > 0; });
}

}  // namespace simulation
