#include <random>

#include "tests/issuing/issuer.hpp"

// Random messages, repeated, delayed and overtaken, against a model that knows by construction
// which message each one is about, and so shares no matching code with the product.
namespace issuing {
namespace {

using namespace std::chrono_literals;

struct Item {
  Request first;
  std::size_t wallet = 0;
  bool arrived = false;
  bool reversed_early = false;
  bool completed = false;
  std::int64_t pending = 0;
  std::int64_t posted = 0;
  base::Instant expires;

  [[nodiscard]] bool is_refund() const { return is_credit(first.message.operation); }
  [[nodiscard]] Kind kind() const { return first.message.name.kind; }
};

class Model : public Issuer, public testing::WithParamInterface<int> {
 protected:
  static constexpr std::int64_t opening = 3000;

  Model() : random_(static_cast<std::uint64_t>(GetParam())) {
    cards_ = {add_test_card(opening), add_test_card(opening)};
    cards_.push_back(add_test_card(0, find_card(tables(), cards_[0])->wallet));
  }

  void play_one() {
    const std::int64_t choice = pick(100);
    if (choice < 35 || items_.empty()) return start_item();
    if (choice < 50 && !answered_.empty()) return repeat();
    if (choice < 56) return let_time_pass();
    if (choice < 57) return store.restart();
    Item& item = recent(items_);
    if (choice < 75) return reverse_item(item);
    if (!item.arrived) return deliver(item);
    if (!is_financial(item.kind()) && !item.completed) amend(item);
  }

  void expect_same_balances() {
    for (const std::size_t wallet : {0U, 1U}) {
      ASSERT_EQ(account(cards_[wallet]).posted, posted(wallet));
      ASSERT_EQ(account(cards_[wallet]).held, held(wallet));
    }
  }

 private:
  std::int64_t pick(std::int64_t below) {
    return static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(below));
  }

  template <class T>
  T& recent(std::vector<T>& all) {
    return all[all.size() - 1 -
               static_cast<std::size_t>(pick(std::min<std::int64_t>(std::ssize(all), 40)))];
  }

  std::int64_t posted(std::size_t wallet) const {
    std::int64_t sum = opening;
    for (const Item& item : items_)
      sum += item.wallet != wallet ? 0 : item.is_refund() ? item.posted : -item.posted;
    return sum;
  }

  std::int64_t held(std::size_t wallet) const {
    std::int64_t sum = 0;
    for (const Item& item : items_)
      sum += item.wallet == wallet && !item.is_refund() ? item.pending : 0;
    return sum;
  }

  /// How much of a request is granted.
  std::int64_t granted(const Item& item, const Message& message) const {
    const std::int64_t available = posted(item.wallet) - held(item.wallet);
    if (item.is_refund() || message.amount.minor_units <= available)
      return message.amount.minor_units;
    return message.takes_partial_approval ? std::max<std::int64_t>(available, 0) : 0;
  }

  void exchange(const Request& request, bool accepted) {
    const Answer answer = decision_on(request).answer;
    EXPECT_EQ(!is_decline(answer.reason), accepted) << text_of(answer.reason).name;
    answered_.emplace_back(request, answer);
  }

  void start_clock(Item& item) { item.expires = store.now + (item.is_refund() ? 5 : 7) * 24h; }

  void start_item() {
    constexpr std::array kinds{Kind::authorization, Kind::authorization, Kind::financial,
                               Kind::authorization_advice, Kind::financial_advice};
    const auto on = static_cast<std::size_t>(pick(3));
    const bool poor = posted(on % 2) < opening;
    Request request = make(kinds[static_cast<std::size_t>(pick(5))], 1 + pick(900),
                           pick(poor ? 2 : 8) == 0 ? Operation::refund : Operation::purchase);
    request.card = cards_[on];
    request.message.takes_partial_approval = pick(3) == 0;
    items_.push_back({request, on % 2});
    if (pick(5) > 0) deliver(items_.back());
  }

  void deliver(Item& item) {
    const Message& message = item.first.message;
    const std::int64_t amount = item.reversed_early       ? 0
                                : is_request(item.kind()) ? granted(item, message)
                                                          : message.amount.minor_units;
    exchange(item.first, amount > 0 || !is_request(item.kind()));
    item.arrived = true;
    (is_financial(item.kind()) ? item.posted : item.pending) = amount;
    start_clock(item);
  }

  void reverse_item(Item& item) {
    const std::int64_t remaining = item.arrived && pick(2) == 0 ? 1 + pick(500) : 0;
    Request request = reversal(item.first, remaining);
    if (pick(2) == 0) request.message.name.kind = Kind::reversal;
    exchange(request, true);
    item.reversed_early = !item.arrived;
    std::int64_t& amount = is_financial(item.kind()) ? item.posted : item.pending;
    amount = std::min(amount, remaining);
  }

  void amend(Item& item) {
    const std::int64_t amount = 1 + pick(600);
    const std::int64_t choice = pick(3);
    if (choice == 0 && item.pending > 0) {
      const Request increment = follow(Kind::authorization, item.first, amount);
      const std::int64_t more = granted(item, increment.message);
      exchange(increment, more > 0);
      item.pending += more;
      if (more > 0) start_clock(item);
    } else if (choice == 1 && item.pending > 0) {
      exchange(follow(Kind::authorization_advice, item.first, amount), true);
      item.pending = amount;
    } else if (!item.reversed_early) {
      exchange(follow(Kind::financial_advice, item.first, amount), true);
      item.pending = 0;
      item.posted = amount;
      item.completed = true;
    }
  }

  void repeat() {
    const auto& [request, first] = recent(answered_);
    const Decision again = decision_on(request);
    EXPECT_TRUE(again.repeat);
    EXPECT_EQ(tables::to_bytes(again.answer), tables::to_bytes(first));
  }

  void let_time_pass() {
    wait(std::chrono::seconds(pick(2) == 0 ? pick(3) : pick(200'000)));
    for (Item& item : items_) item.pending = item.expires <= store.now ? 0 : item.pending;
  }

  std::mt19937_64 random_;
  std::vector<hsm::Fingerprint> cards_;
  std::vector<Item> items_;
  std::vector<std::pair<Request, Answer>> answered_;
};

TEST_P(Model, AgreesAfterEveryMessage) {
  for (int step = 0; step < 1200 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    play_one();
    expect_same_balances();
  }
  EXPECT_GT(store.loads, 20) << "the run never had to wait for the disk";
}

INSTANTIATE_TEST_SUITE_P(Seeds, Model, testing::Range(1, 9));

}  // namespace
}  // namespace issuing
