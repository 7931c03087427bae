#include <unordered_set>

#include "acquiring/payouts.hpp"
#include "clearing/disputes/cases.hpp"
#include "tests/simulation/parties/party.hpp"

namespace simulation {
namespace {

using namespace std::chrono_literals;

/// Returns the number of what it has made or changed.
using Doing = std::function<base::Result<std::uint64_t>(app::Schema&, tables::Step&)>;
/// Returns whether it can be done, and then does it. It is given the product's number.
using Modelling = std::function<bool(Model&, std::uint64_t)>;

constexpr auto number_in = [](auto id) -> std::uint64_t { return id.number; };
constexpr auto no_number = []() -> std::uint64_t { return 0; };

hsm::Digest hash_of_key(Number key) {
  Dice scrambler(key);
  hsm::Digest hash{};
  for (char& byte : hash) byte = static_cast<char>(scrambler.roll());
  return hash;
}

class Operators final : public Party {
 public:
  explicit Operators(World& world) : world_(world), dice_(world.dice), cast_(world.cast()) {}

  void act() override {
    const std::size_t choice = dice_.below(100);
    if (choice < 20) return top_up();
    if (choice < 23) return set_tariff();
    if (choice < 26) return pay_out();
    if (choice < 32) return ask_again();
    if (choice < 54) return transfer();
    if (choice < 70) return move_transfer_on();
    choice < 83 ? open_dispute() : close_dispute();
  }

 private:
  struct Asked {
    Instant given_up;
    Move move;
  };

  /// Under an idempotency key, which is kept for a day. So the caller tries for no longer.
  void command(std::string_view what, const Doing& doing, const Modelling& modelling) {
    const Number key = world_.new_number();
    const Instant given_up = world_.now() + 20h;
    const Move move{[=](app::Schema& schema, tables::Step& step) {
      if (step.now() > given_up) return moves_nothing("api: given up");
      const hsm::Digest hash = hash_of_key(key);
      const bool is_repeat = schema.api.idempotency.find(hash, step) != nullptr;
      const auto made = is_repeat ? 0 : doing(schema, step);
      if (!made) step.undo();
      if (made && !is_repeat) schema.api.idempotency.put({.id = {.hash = hash}}, step);
      return Outcome{[=](Model& model) -> std::string_view {
        expect(is_repeat == model.commands_done.contains(key), "a key was forgotten, or made up");
        if (is_repeat) return "api: repeated";
        const bool can_be_done = modelling(model, made.value_or(0));
        expect(can_be_done == made.has_value(), made ? what : made.error().message);
        if (made) model.commands_done.insert(key);
        return made ? what : "api: refused";
      }};
    }};
    world_.send(move);
    recent_.push_back({given_up, move});
  }

  /// Hours later, and so perhaps past midnight and a crash, which a network's repeats seldom are.
  void ask_again() {
    std::erase_if(recent_, [&](const Asked& asked) { return asked.given_up < world_.now(); });
    if (!recent_.empty()) world_.send(dice_.any_of(recent_).move);
  }

  void top_up() {
    const Account wallet = dice_.any_of(plain_wallets);
    const Amount short_by = std::max<Amount>(-world_.settled().books[wallet].available(), 0);
    const Amount amount = short_by + dice_.between(1, 2'500);
    const auto doing = [=, this](app::Schema& schema, tables::Step& step) {
      const ledger::AccountId other_side = system_account(
          schema.ledger, {cast_.tenant, ledger::Role::adjustments, mzn(0).currency}, step);
      return make_transfer(schema.wallets,
                           {wallets::Flow::manual, other_side, cast_.accounts[wallet], amount},
                           step)
          .map(number_in);
    };
    command("api: adjustment", doing, [=](Model& model, std::uint64_t /*id*/) {
      Entry{model.books}.move(adjustments, wallet, amount);
      return true;
    });
  }

  void set_tariff() {
    using wallets::Flow;
    constexpr std::array flows{Flow::transfer, Flow::card_purchase, Flow::pos_acceptance};
    const Flow flow = dice_.any_of(flows);
    const Tariff tariff{.fixed = flow == Flow::pos_acceptance ? 0 : dice_.between(0, 30),
                        .bps = dice_.between(0, 500),
                        .maximum = dice_.between(0, 1) * 35,
                        .tax_bps = dice_.between(0, 2'000),
                        .tenant_pays_tax = dice_.one_in(3),
                        .receiver_pays = flow == Flow::transfer && dice_.one_in(3)};
    const wallets::Tariff row{
        .tenant = cast_.tenant,
        .flow = flow,
        .currency = mzn(0).currency,
        .commission = {.fixed = tariff.fixed, .bps = tariff.bps, .maximum = tariff.maximum},
        .stamp_tax_bps = tariff.tax_bps,
        .payer = tariff.receiver_pays ? wallets::FeePayer::receiver : wallets::FeePayer::sender,
        .tax_payer =
            tariff.tenant_pays_tax ? wallets::TaxPayer::tenant : wallets::TaxPayer::customer};
    const auto doing = [=](app::Schema& schema, tables::Step& step) {
      return add_tariff(schema.wallets, row, step).map(number_in);
    };
    command("api: tariff", doing, [=](Model& model, std::uint64_t /*id*/) {
      (flow == Flow::transfer        ? model.transfers.tariff
       : flow == Flow::card_purchase ? model.cards.tariff
                                     : model.terminals.tariff) = tariff;
      return true;
    });
  }

  void pay_out() {
    const auto doing = [this](app::Schema& schema, tables::Step& step) {
      return acquiring::pay_out(*schema.acquiring, world_.persons(), cast_.shop, {}, step)
          .map([](const acquiring::Payout& payout) { return payout.id.number; });
    };
    command("api: payout", doing, [](Model& model, std::uint64_t /*id*/) {
      const Amount all = model.books[takings].available();
      if (all > 0) Entry{model.books}.move(takings, shop_wallet, all);
      return all > 0;
    });
  }

  void transfer() {
    const bool is_held = dice_.one_in(3);
    Transfer asked{.from = dice_.any_of(plain_wallets),
                   .to = dice_.any_of(plain_wallets),
                   .amount = dice_.between(1, dice_.one_in(5) ? 40 : 900),
                   .stage = is_held ? Transfer::Stage::held : Transfer::Stage::done};
    if (asked.from == asked.to) {
      // The shop spends all that it has, so that a refund sometimes finds nothing to draw on.
      asked.from = shop_wallet;
      asked.amount = std::max(asked.amount, world_.settled().books[shop_wallet].available() - 100);
    }
    const wallets::Order order{wallets::Flow::transfer, cast_.accounts[asked.from],
                               cast_.accounts[asked.to], asked.amount};
    const auto doing = [=](app::Schema& schema, tables::Step& step) {
      const auto make = is_held ? wallets::hold_transfer : wallets::make_transfer;
      return make(schema.wallets, order, step).map(number_in);
    };
    command(is_held ? "api: transfer held" : "api: transfer", doing,
            [=](Model& model, std::uint64_t id) {
              Transfer made = asked;
              made.id = id;
              return model.transfers.make(model.books, made);
            });
  }

  void move_transfer_on() {
    using Stage = Transfer::Stage;
    const std::vector<Transfer>& known = world_.settled().transfers.all;
    if (known.empty()) return;
    const std::size_t index = dice_.recent(known.size());
    const wallets::TransferId id{known[index].id};
    const bool is_held = known[index].stage == Stage::held;
    const Stage stage = !is_held && dice_.one_in(2) ? Stage::reversed
                        : dice_.one_in(3)           ? Stage::failed
                                                    : Stage::done;
    const bool keeps_fee = dice_.one_in(3);
    const auto doing = [=](app::Schema& schema, tables::Step& step) {
      if (stage == Stage::done) return complete_transfer(schema.wallets, id, step).map(no_number);
      if (stage == Stage::failed) return fail_transfer(schema.wallets, id, "", step).map(no_number);
      return reverse_transfer(schema.wallets, id, {"", !keeps_fee}, step).map(no_number);
    };
    constexpr std::string_view names[] = {"", "api: transfer completed", "api: transfer failed",
                                          "api: transfer reversed"};
    command(names[static_cast<std::size_t>(stage)], doing, [=](Model& model, std::uint64_t /*id*/) {
      return model.transfers.move_on(model.books, index, stage, keeps_fee);
    });
  }

  void open_dispute() {
    const Clearing& known = world_.settled().clearing;
    if (known.presented_in_order.empty()) return;
    const Number sale = dice_.recent_of(known.presented_in_order);
    const Presented& purchase = known.presented.at(sale);
    if (purchase.card >= plain_cards) return;
    if (!disputed_.insert(sale).second) return;
    const tables::Reader& stored = world_.stored();
    const auto survey =
        clearing::disputes::survey(stored, stored.at<clearing::Record>({purchase.record}));
    expect(survey || purchase.given_back == purchase.amount, "a purchase cannot be disputed");
    if (!survey) return;
    const NewDispute asked{.sale = sale,
                           .amount = dice_.one_in(2) ? 0 : dice_.between(1, purchase.amount),
                           .gives_credit = !dice_.one_in(3),
                           .records_seen = known.records_on_card[purchase.card]};
    const auto doing = [asked, found = *survey](app::Schema& schema, tables::Step& step) {
      return open_case(*schema.clearing, found, {"13.1", asked.amount, asked.gives_credit}, step)
          .map(number_in);
    };
    command("dispute: opened", doing, [=](Model& model, std::uint64_t id) {
      return model.clearing.open_case(model.books, asked, id);
    });
  }

  void close_dispute() {
    using clearing::disputes::Status;
    const Clearing& known = world_.settled().clearing;
    if (known.disputed_in_order.empty() || !dice_.one_in(3)) return;
    const Number sale = dice_.recent_of(known.disputed_in_order);
    const clearing::DisputeId id{known.presented.at(sale).dispute};
    constexpr std::array endings{
        std::tuple{Verdict::won, Status::won, "dispute: won"},
        std::tuple{Verdict::lost, Status::lost, "dispute: lost"},
        std::tuple{Verdict::written_off, Status::written_off, "dispute: written off"}};
    const auto ending = dice_.any_of(endings);
    const auto doing = [=](app::Schema& schema, tables::Step& step) {
      return clearing::disputes::close_case(*schema.clearing, id, {get<Status>(ending)}, step)
          .map(no_number);
    };
    command(get<const char*>(ending), doing, [=](Model& model, std::uint64_t /*id*/) {
      return model.clearing.close_case(model.books, sale, get<Verdict>(ending));
    });
  }

  World& world_;
  Dice& dice_;
  const Cast& cast_;
  std::unordered_set<Number> disputed_;
  std::vector<Asked> recent_;
};

}  // namespace

void add_operators(World& world, Parties& parties) {
  parties.push_back(std::make_unique<Operators>(world));
}

}  // namespace simulation
