#include "store/cluster/appender.hpp"

#include <fmt/core.h>

#include <random>
#include <thread>

namespace store::cluster {
namespace {

constexpr std::chrono::milliseconds between_tries{10};

std::string random_owner() {
  std::random_device entropy;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", entropy(), entropy(), entropy(), entropy());
}

}  // namespace

Appender::Appender(const Settings& settings, std::function<void()> on_deposed)
    : keys_(settings.prefix),
      node_(settings.node),
      owner_(random_owner()),
      on_deposed_(std::move(on_deposed)),
      log_(settings),
      fence_(settings) {}

Head Appender::head_after(const Batch& batch) const {
  return {batch.header().deployment, batch.header().sequence, batch.hash(), 0, owner_};
}

// The same bytes go again after a timeout. If an earlier try had landed, the compare fails, and the
// head is then the one that was wanted: no other process writes this owner.
bool Appender::move_head(std::vector<Etcd::Condition> conditions, const Head& next,
                         Etcd::Operations writes, base::FunctionRef<bool()> go_on) {
  const std::string wanted = tables::to_bytes(next);
  writes.push_back(Etcd::put(keys_.head, wanted));
  for (; go_on(); std::this_thread::sleep_for(between_tries)) {
    const auto outcome = log_.transact(conditions, writes, {Etcd::get(keys_.head)});
    if (!outcome && outcome.error().code == base::ErrorCode::not_found) {
      // Its lease has run out. A write that cannot hold still tells what became of earlier tries.
      std::erase_if(writes, [](const Etcd::Operation& write) { return write.number != 0; });
      conditions.push_back({keys_.head, "no head is this"});
    }
    if (!outcome) continue;
    if (!outcome->held && outcome->value_of(keys_.head) != wanted) return false;
    head_ = next;
    return true;
  }
  return false;
}

bool Appender::take_over(const View& seen, const Batch& batch, Lease lease,
                         base::FunctionRef<bool()> go_on) {
  const std::scoped_lock lock(log_mutex_);
  const std::string first = std::to_string(batch.header().sequence);
  Etcd::Operations writes{Etcd::put(keys_.batch(batch.header().sequence), batch.bytes()),
                          Etcd::put(keys_.owner, owner_), Etcd::put(keys_.active, node_, lease),
                          Etcd::erase(keys_.handover)};
  if (!seen.head) writes.push_back(Etcd::put(keys_.trimmed, first));
  const auto head = seen.head ? std::optional(tables::to_bytes(*seen.head)) : std::nullopt;
  return move_head({{keys_.head, head}, {keys_.active}}, head_after(batch), writes, go_on);
}

void Appender::append(const Head& next, std::string key, std::string_view entry) {
  if (!move_head({{keys_.head, tables::to_bytes(head_)}}, next, {Etcd::put(std::move(key), entry)},
                 [] { return true; })) {
    on_deposed_();
  }
}

void Appender::commit(const Batch& batch) {
  const std::scoped_lock lock(log_mutex_);
  append(head_after(batch), keys_.batch(batch.header().sequence), batch.bytes());
}

void Appender::attach(std::string_view note) {
  const std::scoped_lock lock(log_mutex_);
  Head next = head_;
  ++next.notes;
  append(next, keys_.note(next.sequence + 1, next.notes), note);
}

// It writes, since a paused etcd member can answer a read with what is stale.
void Appender::confirm() {
  const auto asked = std::chrono::steady_clock::now();
  const std::scoped_lock lock(fence_mutex_);
  while (last_fence_ <= asked) {
    const auto sent = std::chrono::steady_clock::now();
    const auto outcome = fence_.transact({{keys_.owner, owner_}}, {Etcd::put(keys_.fence, "")});
    if (!outcome) {
      std::this_thread::sleep_for(between_tries);
      continue;
    }
    if (!outcome->held) on_deposed_();
    last_fence_ = sent;
  }
}

}  // namespace store::cluster
