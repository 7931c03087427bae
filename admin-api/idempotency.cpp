#include "admin-api/idempotency.hpp"

#include <cstring>

#include "store/store.hpp"

namespace admin_api {
namespace {

constexpr std::size_t filter_words = std::size_t{1} << 20U;

std::uint32_t day_of(base::Instant now) {
  return static_cast<std::uint32_t>(
      std::chrono::floor<std::chrono::days>(now).time_since_epoch().count());
}

/// A key's bits share one word, so a lookup is one cache miss.
struct FilterBits {
  std::size_t word = 0;
  std::uint64_t mask = 0;
};

FilterBits bits_of(const hsm::Digest& hash) {
  std::uint64_t random = 0;
  std::memcpy(&random, hash.data(), sizeof random);
  FilterBits bits;
  for (int i = 0; i < 5; ++i, random >>= 6U) bits.mask |= std::uint64_t{1} << (random & 63U);
  bits.word = random % filter_words;
  return bits;
}

}  // namespace

void Idempotency::open(const tables::Reader& stored) {
  filters_ = {};
  std::uint32_t last_day = 0;
  stored.each<StoredReply>(std::nullopt, tables::Order::descending, [&](const StoredReply& reply) {
    last_day = std::max(last_day, reply.id.day);
    if (reply.id.day + 1 < last_day) return false;
    note(reply.id);
    return true;
  });
}

void Idempotency::note(const StoredReply::Key& key) {
  // Time never goes back, so a day that loses its filter is never asked for again.
  Filter& filter = filters_[key.day % 2];
  if (filter.words.empty() || filter.day != key.day) {
    filter.day = key.day;
    filter.words.assign(filter_words, 0);
  }
  const FilterBits bits = bits_of(key.hash);
  filter.words[bits.word] |= bits.mask;
}

bool Idempotency::may_have(const StoredReply::Key& key) const {
  const Filter& filter = filters_[key.day % 2];
  const FilterBits bits = bits_of(key.hash);
  return !filter.words.empty() && filter.day == key.day &&
         (filter.words[bits.word] & bits.mask) == bits.mask;
}

const StoredReply* Idempotency::find(const hsm::Digest& hash, tables::Step& step) {
  const std::uint32_t today = day_of(step.now());
  for (const std::uint32_t day : {today, today - 1}) {
    if (!may_have({day, hash})) continue;
    if (const StoredReply* reply = step.find(replies_, {day, hash})) return reply;
  }
  return nullptr;
}

void Idempotency::put(StoredReply reply, tables::Step& step) {
  reply.id.day = day_of(step.now());
  note(reply.id);  // If the step is undone, the stray bits cost one read at most.
  step.put(replies_, reply);
}

base::Result<std::size_t> Idempotency::erase_expired(store::Store& store) {
  std::vector<StoredReply::Key> oldest;
  const auto read = store.read([&](const tables::Reader& stored) {
    stored.each<StoredReply>(std::nullopt, tables::Order::ascending, [&](const StoredReply& reply) {
      oldest.push_back(reply.id);
      return oldest.size() < erase_slice;
    });
  });
  if (!read) return base::fail(read);
  const auto erase = [&](tables::Step& step) -> base::Result<std::size_t> {
    std::size_t erased = 0;
    for (; erased < oldest.size() && oldest[erased].day + 1 < day_of(step.now()); ++erased) {
      step.erase(replies_, oldest[erased]);
    }
    return erased;
  };
  return store.attempt(erase, store::Priority::background);
}

}  // namespace admin_api
