#include "issuing/decide.hpp"
#include "tests/simulation/parties/clearing_house.hpp"

namespace simulation {
namespace {

issuing::Kind kind_of(Says says, Number number) {
  using enum issuing::Kind;
  switch (says) {
    case Says::authorization:
    case Says::increment: return authorization;
    case Says::purchase: return financial;
    case Says::hold_advice:
    case Says::new_hold: return authorization_advice;
    case Says::posting_advice:
    case Says::completion: return financial_advice;
    case Says::reversal: break;
  }
  return number % 2 == 0 ? reversal : reversal_advice;
}

struct Sent {
  CardMessage meaning;
  issuing::Request request;
};

CardAnswer answer_in(const issuing::Decision& decision) {
  const issuing::Answer& answer = decision.answer;
  return {.waits = decision.question != nullptr,
          .is_repeat = decision.repeat,
          .granted = answer.approved,
          .reason = text_of(answer.reason).name,
          .bytes = tables::to_bytes(answer),
          .transaction = decision.transaction.number};
}

class CardNetwork final : public Party {
 public:
  CardNetwork(World& world, ClearingHouse& clearing)
      : world_(world), dice_(world.dice), clearing_(clearing) {}

  void act() override {
    const std::size_t choice = dice_.below(100);
    if (choice < 42 || sales_.empty()) return start_sale();
    Plan& sale = dice_.recent_of(sales_);
    if (choice < 54) return reverse(sale);
    if (!world_.settled().cards.answers.contains(sale.first.meaning.number)) return;
    choice < 72 ? amend(sale) : present(sale);
  }

 private:
  struct Plan {
    Sent first;
    std::optional<Sent> completion;
    bool is_presented = false;
    std::uint64_t reversed_at = 0;
  };

  Sent begin(CardMessage meaning) {
    meaning.number = world_.new_number();
    const bool is_first = meaning.sale == 0;
    if (is_first) meaning.sale = meaning.number;
    // With no clue but its original's name, one that finds no hold to add to clears with no sale.
    const Number referred = meaning.says == Says::increment ? meaning.number : meaning.sale;
    issuing::Message message = sale_message(meaning.sale, meaning.amount, meaning.is_refund);
    message.name = {digits_of(world_.now()), 123456, meaning.number,
                    kind_of(meaning.says, meaning.number)};
    message.reference = std::string_view(std::to_string(referred));
    message.takes_partial_approval = meaning.takes_a_part;
    if (!is_first) message.trace_id = {};
    return {meaning,
            {.card = fingerprint_of(meaning.card),
             .source = world_.cast().processor,
             .message = message}};
  }

  Sent follow(const Sent& original, Says says, Amount amount) {
    const CardMessage& named = original.meaning;
    Sent next = begin({.sale = named.sale,
                       .original = named.number,
                       .says = says,
                       .original_says = named.says,
                       .card = named.card,
                       .is_refund = named.is_refund,
                       .takes_a_part = says == Says::increment && dice_.one_in(2),
                       .amount = amount});
    next.request.message.original = original.request.message.name;
    return next;
  }

  /// Often about all that the card has, where a fee decides between approval and decline.
  Amount amount_for(std::size_t card, Amount most) {
    const Amount any = dice_.between(1, most);
    if (card == unknown_card || !dice_.one_in(4)) return any;
    const Amount edge = world_.settled().books[card_accounts[card]].available() + 1;
    return edge > 0 && edge <= 4 * most ? std::max<Amount>(edge - dice_.between(0, 20), 1) : any;
  }

  void start_sale() {
    constexpr std::array kinds{Says::authorization, Says::authorization, Says::authorization,
                               Says::purchase,      Says::purchase,      Says::posting_advice,
                               Says::hold_advice};
    CardMessage meaning{.says = dice_.any_of(kinds),
                        .card = dice_.below(dice_.one_in(4) ? card_accounts.size() : unknown_card),
                        .takes_a_part = dice_.one_in(3)};
    meaning.amount = amount_for(meaning.card, 900);
    if (is_mirror(card_accounts[meaning.card])) {
      // Such a hold may have nothing behind it, so no bound on approvals could be stated.
      if (meaning.says == Says::hold_advice) return;
    } else {
      meaning.is_refund = dice_.one_in(6);
    }
    Plan& sale = sales_.emplace_back(Plan{begin(meaning)});
    dice_.one_in(25) ? present(sale) : send(sale.first);  // The first is a force post.
  }

  void reverse(Plan& sale) {
    sale.reversed_at = digits_of(world_.now());
    const Sent& original = sale.completion && dice_.one_in(2) ? *sale.completion : sale.first;
    const Amount left = dice_.one_in(2) ? 0 : dice_.between(1, 600);
    Sent reversal = follow(original, Says::reversal, left);
    reversal.request.message.amount = original.request.message.amount;
    reversal.request.message.partial.remaining = left;
    send(reversal);
  }

  void amend(Plan& sale) {
    const CardMessage& first = sale.first.meaning;
    // Messages give their time in seconds, so of two in one second either may have been first.
    if (first.card == unknown_card || sale.reversed_at == digits_of(world_.now())) return;
    if (first.says != Says::authorization && first.says != Says::hold_advice) return;
    const Amount amount = amount_for(first.card, 600);
    if (dice_.one_in(3)) return send(follow(sale.first, Says::increment, amount));
    if (dice_.one_in(2) && !is_mirror(card_accounts[first.card]))
      return send(follow(sale.first, Says::new_hold, amount));
    if (!sale.completion)
      send(sale.completion.emplace(follow(sale.first, Says::completion, amount)));
  }

  void present(Plan& sale) {
    if (!std::exchange(sale.is_presented, true)) clearing_.present(sale.first.meaning);
  }

  void send(Sent sent) {
    if (dice_.one_in(30)) {
      Sent late = sent;
      late.meaning.is_late = late.request.late = true;
      world_.send(move_for(late));
    }
    world_.send(move_for(sent));
  }

  Move move_for(const Sent& sent) {
    const auto decide = [this, sent](app::Schema& schema, tables::Step& step) {
      const issuing::Decision decision = issuing::decide(schema.issuing, sent.request, step);
      CardAnswer seen = answer_in(decision);
      const bool is_whole = !seen.waits && !is_decline(decision.answer.reason) && seen.granted == 0;
      if (is_whole) seen.granted = std::max<Amount>(sent.meaning.amount, 1);
      Outcome outcome{[meaning = sent.meaning, seen, now = step.now()](Model& model) {
        return judge(model, meaning, seen, now);
      }};
      if (seen.waits && !seen.is_repeat) {
        outcome.then = [this, sent, id = decision.question->referral] { come_back(sent, id); };
      }
      return outcome;
    };
    return {decide, sent.meaning.card + 1};
  }

  static std::string_view judge(Model& model, const CardMessage& meaning, const CardAnswer& seen,
                                Instant now) {
    const std::string_view what = model.cards.take(model.books, meaning, seen, now);
    const bool is_approval = what.ends_with("approved") || what.ends_with("incremented");
    if (!is_approval || !is_mirror(card_accounts[meaning.card])) return what;
    if (meaning.card == vault_card) {
      model.tokens.expect_vault_to_cover(model.books);
      return "card: approved on a vault";
    }
    expect(meaning.is_back_from_waiting, "escrow approved with no hold");
    return "card: approved on escrow";
  }

  /// With or without a receipt for its hold.
  void come_back(Sent sent, issuing::ReferralId referral) {
    sent.meaning.is_back_from_waiting = true;
    sent.request.referral.id = referral;
    world_.run(move_for(sent), dice_.below(150));
  }

  World& world_;
  Dice& dice_;
  ClearingHouse& clearing_;
  std::vector<Plan> sales_;
};

}  // namespace

void add_card_network(World& world, Parties& parties) {
  auto clearing = std::make_unique<ClearingHouse>(world);
  parties.push_back(std::make_unique<CardNetwork>(world, *clearing));
  parties.push_back(std::move(clearing));
}

}  // namespace simulation
