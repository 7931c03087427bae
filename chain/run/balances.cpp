#include "chain/run/balances.hpp"

#include "chain/evm/abi.hpp"

namespace chain {
namespace {

constexpr std::size_t balances_at_once = 100;
constexpr int rows_in_a_sweep = 10'000;

}  // namespace

base::Result<std::vector<std::int64_t>> token_balances(rpc::Client& client, const Address& token,
                                                       std::span<const Address> accounts,
                                                       const Word& block) {
  std::vector<rpc::Call> calls;
  for (const Address& account : accounts)
    calls.push_back({token, abi::call("balanceOf(address)", {account})});
  const auto outputs = client.call(calls, block);
  if (!outputs) return base::fail(outputs);
  std::vector<std::int64_t> amounts;
  for (const auto& output : *outputs) {
    const auto word = abi::word_at(output.value_or(""), 0);
    if (!word)
      return base::fail(base::ErrorCode::unavailable, "token", "it does not answer balanceOf");
    amounts.push_back(amount_of(*word));
  }
  return amounts;
}

void Balances::mark(const Source& source) {
  if (source.strategy == Strategy::escrow) marked_.add(source.id);
  if (source.strategy == Strategy::maker && source.is_open) hub_.maker_balances.add(source.id);
}

void Balances::touch(const tables::Reader& stored, const Log& log) {
  if (log.kind != LogKind::transfer) return;
  for (const Address& address : {log.account, log.other}) {
    for (const Source& source : sources_at(stored, hub_.id, address)) mark(source);
  }
}

void Balances::sweep(const tables::Reader& stored) {
  int rows = 0;
  stored.each<Source>(SourceId{swept_.number + 1}, tables::Order::ascending,
                      [&](const Source& source) {
                        swept_ = source.id;
                        if (source.chain == hub_.id && source.reported == 0) mark(source);
                        return ++rows < rows_in_a_sweep && marked_.size() < balances_at_once;
                      });
}

base::Result<> Balances::refresh(rpc::Client& client, const Word& block) {
  std::vector<Source> sources;
  std::vector<Address> accounts;
  auto read = hub_.parts.store.read([&](const tables::Reader& stored) {
    sweep(stored);
    for (const SourceId id : marked_.take(balances_at_once)) {
      sources.push_back(stored.at<Source>(id));
      accounts.push_back(stored.at<SourceProfile>({id}).address);
    }
  });
  if (!read) return read;
  auto noted = token_balances(client, hub_.settings.token, accounts, block)
                   .and_then([&](const std::vector<std::int64_t>& amounts) {
                     std::vector<store::Decide> steps;
                     for (std::size_t i = 0; i < sources.size(); ++i) {
                       if (amounts[i] == sources[i].reported) continue;
                       steps.emplace_back([&, i](tables::Step& step) {
                         note_balance(hub_.parts.tables, sources[i].id, amounts[i], step);
                       });
                     }
                     return run_steps(hub_.parts.store, steps);
                   });
  if (noted) return {};
  for (const Source& source : sources) mark(source);
  return noted;
}

}  // namespace chain
