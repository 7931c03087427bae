#include "store/cluster/follower.hpp"

#include "store/failure.hpp"
#include "store/vault.hpp"

namespace store::cluster {
namespace {

/// At most 8 MiB.
constexpr std::int64_t entries_at_once = 16;

auto foreign_history(std::string why) {
  return base::fail(base::ErrorCode::conflict, "cluster", std::move(why));
}

}  // namespace

Follower::Follower(Etcd& etcd, const Keys& keys, Replica& replica)
    : etcd_(etcd),
      keys_(keys),
      replica_(replica),
      next_key_(keys.log_from(replica.next_header().sequence)) {}

base::Result<> Follower::take(const Etcd::Pair& entry) {
  const std::uint64_t sequence = replica_.next_header().sequence;
  if (entry.key != keys_.batch(sequence)) return replica_.vault().apply(entry.value);
  std::shared_ptr<const Batch> batch;
  return guarded([&] { batch = std::make_shared<const Batch>(entry.value); }).and_then([&] {
    return replica_.follow(batch);
  });
}

base::Result<Follower::Progress> Follower::step() {
  auto progress = read_on({});
  if (progress || progress.error().code != base::ErrorCode::conflict) return progress;
  // A paused etcd member can answer a read with what is stale, but not a write.
  return read_on({Etcd::put(keys_.fence, "")});
}

base::Result<Follower::Progress> Follower::read_on(Etcd::Operations reads) {
  std::ranges::move(view_operations(keys_), std::back_inserter(reads));
  // etcd walks all of a range, whatever its limit.
  const std::uint64_t first = replica_.next_header().sequence;
  reads.push_back(Etcd::get(next_key_, keys_.log_from(first + entries_at_once), entries_at_once));
  const auto read = etcd_.transact({}, reads);
  auto view = read.and_then([&](const auto& outcome) { return view_of(keys_, outcome); });
  if (!view) return base::fail(view);
  if (!view->head) return Progress{Standing::caught_up, *std::move(view)};
  const Head head = view->head.value_or(Head());
  if (head.deployment != replica_.deployment()) {
    return foreign_history(
        "this folder's data is of another deployment. A new node starts with no data, or as a copy "
        "of another's; a new cluster needs a `prefix` of its own");
  }
  if (first < view->trimmed) return Progress{Standing::left_behind, *std::move(view)};
  std::int64_t entries = 0;
  for (const Etcd::Pair& entry : read->found) {
    if (!entry.key.starts_with(keys_.log)) continue;
    if (auto taken = take(entry); !taken) return base::fail(taken);
    next_key_ = entry.key + '\0';
    ++entries;
  }
  if (entries == entries_at_once) return Progress{Standing::catching_up, *std::move(view)};
  const BatchHeader next = replica_.next_header();
  if (next.sequence == head.sequence + 1 && next.previous == head.hash) {
    return Progress{Standing::caught_up, *std::move(view)};
  }
  return foreign_history("this folder's journal has batches that the cluster's does not");
}

}  // namespace store::cluster
