// The three parts of an authorization's cost: the codec, the decision and the commit.
#include <benchmark/benchmark.h>

#include <random>

#include "base/file.hpp"
#include "iso8583/codec.hpp"
#include "issuing/decide.hpp"
#include "store/journal.hpp"
#include "store/writer.hpp"
#include "tests/base/temp_folder.hpp"
#include "wallets/wallets.hpp"

namespace {

constexpr std::array dialects{"iso87-ascii", "iso87-binary", "iso87-ebcdic"};

iso8583::Message purchase() {
  iso8583::Message message;
  message.set_mti("0100");
  for (const auto& [field, value] : {std::pair{2, "4000000000000002"},
                                     {3, "000000"},
                                     {4, "000000000100"},
                                     {7, "0314101518"},
                                     {11, "000037"},
                                     {12, "101518"},
                                     {13, "0314"},
                                     {14, "3512"},
                                     {18, "5411"},
                                     {22, "012"},
                                     {32, "123456"},
                                     {37, "607310000037"},
                                     {41, "TERM0001"},
                                     {42, "MERCHANT0000001"},
                                     {43, "MERCADO CENTRAL          MAPUTO       MZ"},
                                     {49, "943"}}) {
    message.set(field, value);
  }
  return message;
}

void codec(benchmark::State& state, bool decoding) {
  const char* const name = dialects.at(static_cast<std::size_t>(state.range(0)));
  const iso8583::Dialect dialect = iso8583::load_dialect(name).value();
  iso8583::Message message = purchase();
  std::string bytes;
  bool worked = encode(dialect, message, bytes).has_value();
  while (state.KeepRunning()) {
    if (!decoding) bytes.clear();
    worked &=
        (decoding ? decode(dialect, bytes, message) : encode(dialect, message, bytes)).has_value();
  }
  state.SetLabel(name);
  if (!worked) state.SkipWithError("the codec refused the message");
}

/// A writer whose turns are taken to be stored at once.
class Issuer {
 public:
  explicit Issuer(std::uint64_t cards) {
    run([&](tables::Step& step) {
      base::invariant(create_defaults(issuing_, step).has_value(), "no default program");
      source_ = register_source(issuing_, "processor", step);
    });
    for (std::uint64_t card = 0; card < cards; ++card)
      run([&](tables::Step& step) { add(card, step); });
  }

  /// As on the main path, each card's message is later than its last.
  std::size_t authorize_batch(std::uint64_t cards, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) {
      auto work = std::make_unique<Authorization>(issuing_, request_on(random_() % cards));
      writer_.submit(std::move(work));
    }
    std::size_t approved = 0;
    for (const auto& work : turn().works)
      approved += static_cast<Authorization&>(*work).approved ? 1U : 0U;
    return approved;
  }

 private:
  struct Authorization final : store::Work {
    Authorization(issuing::Tables& all, const issuing::Request& asked)
        : tables(all), request(asked) {}
    void decide(tables::Step& step) override {
      approved = is_approval(issuing::decide(tables, request, step).answer.reason);
    }
    void prefetch(int stage) override {
      if (stage > 0) issuing::prefetch(tables, request, stage - 1);
    }

    issuing::Tables& tables;
    issuing::Request request;
    bool approved = false;
  };

  static hsm::Fingerprint hash(std::uint64_t card) {
    return {{1}, std::bit_cast<hsm::Digest>(std::array<std::uint64_t, 2>{card, 1})};
  }

  issuing::Request request_on(std::uint64_t card) {
    return {.card = hash(card),
            .source = source_,
            .message = {.name = {.sent = 101'000'000 + ++sent_,
                                 .stan = 1,
                                 .kind = issuing::Kind::authorization},
                        .amount = {100, base::Currency::mzn},
                        .operation = issuing::Operation::purchase,
                        .terminal = "TERM0001",
                        .reference = "607310000037",
                        .merchant_id = "MERCHANT0000001",
                        .merchant_name = "MERCADO CENTRAL          MAPUTO       MZ"}};
  }

  void add(std::uint64_t card, tables::Step& step) {
    const issuing::Program& program = *find_program(issuing_, "default");
    const wallets::NewWallet funds{program.tenant, base::Currency::mzn, {}, "", 1'000'000'000'000};
    add_card(issuing_,
             {{hash(card)}, program.id, open_wallet(wallets_, funds, step).value(), {}, 3512}, step)
        .value();
  }

  void run(store::Decide decide) {
    writer_.submit(store::make_work(std::move(decide), {}));
    turn();
  }

  store::Decided turn() {
    constexpr base::Instant now = std::chrono::sys_days(std::chrono::year(2026) / 3 / 14);
    store::Decided decided = writer_.turn({now, false, last_turn_, last_turn_});
    last_turn_ = decided.turn;
    return decided;
  }

  tables::Catalog catalog_;
  ledger::Tables ledger_{catalog_};
  wallets::Tables wallets_{catalog_, ledger_};
  issuing::Tables issuing_{catalog_, wallets_};
  store::Writer writer_{catalog_, {}};
  issuing::SourceId source_;
  tables::Turn last_turn_ = 0;
  std::uint64_t sent_ = 0;
  std::mt19937_64 random_{std::random_device()()};
};

void decision(benchmark::State& state) {
  constexpr std::size_t batch = store::Writer::turn_decisions;
  const auto cards = static_cast<std::uint64_t>(state.range(0));
  const auto issuer = std::make_unique<Issuer>(cards);
  while (state.KeepRunningBatch(batch)) {
    if (issuer->authorize_batch(cards, batch) != batch)
      state.SkipWithError("a purchase was not approved");
  }
}

/// The changes of `state.range(0)` authorizations.
std::string changes_for(const benchmark::State& state) {
  constexpr std::size_t bytes_each = 200;
  std::string changes(static_cast<std::size_t>(state.range(0)) * bytes_each, 'c');
  return changes;
}

void commit(benchmark::State& state) {
  const base::TempFolder folder;
  store::Journal journal(folder.path(), std::uint64_t{1} << 30U);
  const std::string changes = changes_for(state);
  store::BatchHeader header{.sequence = 1};
  while (state.KeepRunning()) {
    const store::Batch batch(header, std::array<std::string_view, 1>{changes});
    journal.append(batch);
    header = batch.next();
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

/// The peer of `commit`: the same bytes, appended to a plain file and synced once.
void plain_file_sync(benchmark::State& state) {
  const base::TempFolder folder;
  const auto file = folder.write("journal", "");
  const std::string changes = changes_for(state);
  std::ofstream out(file, std::ios::binary);
  while (state.KeepRunning()) {
    out << changes << std::flush;
    if (!base::sync_path(file)) state.SkipWithError("the sync failed");
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

}  // namespace

int main(int argc, char** argv) try {
  using benchmark::RegisterBenchmark;
  RegisterBenchmark("decode", codec, true)->DenseRange(0, dialects.size() - 1);
  RegisterBenchmark("encode", codec, false)->DenseRange(0, dialects.size() - 1);
  RegisterBenchmark("decision/cards", decision)->Arg(1'000)->Arg(1'000'000)->Iterations(2'000'000);
  RegisterBenchmark("commit/decisions", commit)->Arg(1)->Arg(512)->UseRealTime();
  RegisterBenchmark("plain_file_sync/decisions", plain_file_sync)->Arg(1)->Arg(512)->UseRealTime();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
} catch (...) {
  std::fputs("a benchmark could not be set up\n", stderr);
  return 1;
}
