#include "tests/simulation/world.hpp"

#include "store/folder.hpp"
#include "store/store.hpp"
#include "tests/simulation/audit.hpp"
#include "tests/store/tearing.hpp"

namespace simulation {

using namespace std::chrono_literals;

struct World::Played final : store::Work {
  Played(World& in, Move made, bool comes_from_outside)
      : world(in), move(std::move(made)), is_from_outside(comes_from_outside) {
    client = &in;
    lane = move.lane;
    priority = move.priority;
  }

  void decide(tables::Step& step) override { world.play(*this, step); }

  void settle(Model& model) const {
    if (change != Instant()) model.last_change = change;
    model.memory_digest = memory_digest;
  }

  World& world;
  Move move;
  bool is_from_outside;
  Outcome outcome;
  Instant change;  ///< Zero if it changed nothing.
  std::uint64_t memory_digest = 0;
};

World::World(std::uint64_t seed, std::filesystem::path folder, Tally& all)
    : dice(seed),
      tally(all),
      folder_(std::move(folder)),
      now_(std::chrono::sys_days(std::chrono::year(2027) / 1 / 1) + dice.between(0, 17'520) * 1h),
      // A repeat is known for 45 days, so no message may be held up for longer.
      last_leap_by_(now_ + std::chrono::days(38)) {
  store::or_throw(store::Store::create(folder_));
  host_ = std::make_unique<Host>(folder_, dice);
  const hsm::MasterKey master = hsm::MasterKey::create(folder_ / "master.key").value();
  run_alone([&](tables::Step& step) {
    store::or_throw(hsm::Keyring::generate(host_->schema().keys, master, step));
  });
  keys_ = std::make_unique<hsm::Keyring>(hsm::Keyring::open(stored(), master).value());
  vault_ = std::make_unique<store::Vault>(folder_);
  persons_ = std::make_unique<hsm::PersonKeys>(*keys_, *vault_);
  run_alone([&](tables::Step& step) { cast_ = set_up(host_->schema(), *persons_, step); });
  live_.memory_digest = settled_.memory_digest =
      audit(host_->schema(), cast_, live_.books, "set-up");
  tally.count("set-up");
}

World::~World() = default;

void World::run_alone(store::Decide decide) {
  host_->submit(store::make_work(std::move(decide), [](store::Fate fate) {
    expect(fate == store::Fate::durable, "a step of the start failed");
  }));
  while (!host_->is_idle()) {
    host_->turn(hosts_clock(), false);
    host_->load();
    store::finish(host_->commit());
  }
}

bool World::has_mail() const {
  return std::ranges::any_of(under_way_,
                             [](const auto& entry) { return entry.second->is_from_outside; });
}

bool World::strikes(std::string_view fault, std::size_t one_in) {
  if (is_calm || !dice.one_in(one_in)) return false;
  tally.count(fault);
  return true;
}

void World::post(std::unique_ptr<Played> played, std::size_t ticks_later) {
  under_way_.emplace(tick_ + ticks_later, std::move(played));
}

void World::send(const Move& move) {
  do {
    if (strikes("fault: message lost", 25)) continue;
    const std::size_t longest = !strikes("fault: message delayed", 6) ? 4
                                : dice.one_in(10)                     ? 1'500
                                                                      : 100;
    post(std::make_unique<Played>(*this, move, true), dice.below(longest));
  } while (strikes("fault: message repeated", 7));
}

void World::run(Move move, std::size_t ticks_later) {
  post(std::make_unique<Played>(*this, std::move(move), false), ticks_later);
}

void World::retry(std::unique_ptr<Played> played) {
  played->is_from_outside ? send(played->move) : run(std::move(played->move), 5);
}

void World::play(Played& played, tables::Step& step) {
  Outcome outcome = played.move.decide(host_->schema(), step);
  if (step.changed() && tick_ < disk_full_until_) return;  // The writer must now undo it.
  expect(step.now() >= live_.last_change, "time has gone back");
  played.outcome = std::move(outcome);
  const std::string_view what = played.outcome.judge(live_);
  tally.count(what);
  if (step.changed()) played.change = step.now();
  played.memory_digest = audit(host_->schema(), cast_, live_.books, what);
  played.settle(live_);
  digest_ =
      digest_ * 31 + played.memory_digest + step.bytes() + std::hash<std::string_view>()(what);
  ++tally.steps;
}

void World::finished(store::Works works) {
  for (const auto& work : works) {
    const auto& played = static_cast<Played&>(*work);
    expect(played.fate == (played.outcome.judge ? store::Fate::durable : store::Fate::disk_full),
           "a step met another fate than it should");
    if (played.fate != store::Fate::durable) continue;
    played.outcome.judge(settled_);
    played.settle(settled_);
  }
  // A commit that reports a failure may have reached the disk, and then nobody is told.
  const bool is_told = !strikes("fault: failed write had landed", 1'000);
  for (auto& work : works) {
    std::unique_ptr<Played> played(static_cast<Played*>(work.release()));
    if (!is_told || played->fate != store::Fate::durable) {
      retry(std::move(played));
    } else if (played->outcome.then) {
      played->outcome.then();
    }
  }
  must_die_ = !is_told;
}

void World::upset_clock() {
  now_ += dice.between(0, 500'000) * 1us;
  if (now_ < last_leap_by_ && strikes("fault: clock leapt", 350)) now_ += dice.between(1, 96) * 1h;
  if (strikes("fault: clock set back", 700)) skew_ = dice.between(-3'600, 3'600) * 1s;
}

bool World::tick() {
  ++tick_;
  upset_clock();
  if (strikes("fault: disk full", 1'000)) disk_full_until_ = tick_ + dice.below(30);
  while (!under_way_.empty() && under_way_.begin()->first <= tick_) {
    host_->submit(std::move(under_way_.extract(under_way_.begin()).mapped()));
  }
  if (dice.one_in(2)) host_->turn(hosts_clock(), tick_ < disk_full_until_);
  host_->load();
  if (dice.one_in(4)) store::finish(host_->commit());
  if (dice.one_in(50)) host_->checkpoint();
  if (!std::exchange(must_die_, false) && !strikes("fault: crash", 2'000)) return false;
  crash();
  return true;
}

void World::crash() {
  for (auto& work : host_->abandon()) {
    retry(std::unique_ptr<Played>(static_cast<Played*>(work.release())));
  }
  std::erase_if(under_way_, [](const auto& entry) { return !entry.second->is_from_outside; });
  host_.reset();
  if (strikes("fault: write torn", 3)) {
    // With rolls of its own, as their number follows the file's size, which no seed fixes.
    const std::mt19937_64 rolls(dice.roll());
    test::tear(store::journal_files(store::journal_in(folder_)).rbegin()->second,
               std::string(1 + dice.below(20'000), 'x'), rolls);
  }
  const app::Verified verified = app::verify_store(folder_).value();
  for (const std::string& fault : verified.findings.faults()) expect(false, fault);
  if (strikes("fault: state lost", 8)) remove_all(store::state_in(folder_).parent_path());

  host_ = std::make_unique<Host>(folder_, dice);
  live_ = settled_;
  expect(audit(host_->schema(), cast_, live_.books, "restart") == live_.memory_digest,
         "the journal leads to other rows than memory had");
  run_alone([&](tables::Step& step) { register_chain(host_->schema(), step); });
}

}  // namespace simulation
