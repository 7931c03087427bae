#include "chain/funding/watching.hpp"

#include "chain/funding/books.hpp"
#include "chain/funding/orders.hpp"
#include "chain/funding/purse.hpp"
#include "chain/funding/strays.hpp"

namespace chain {
namespace {

bool names_an_order(const Log& log) {
  return log.kind == LogKind::order_done || log.kind == LogKind::reclaimed;
}

/// The vault or the Safe of ours at an address, if it is one.
SourceId account_at(const Tables& tables, ChainId chain, const Address& address) {
  const SourcesAt* entry = tables.addresses.find({chain, address});
  if (entry == nullptr) return {};
  const SourceId first = entry->sources.front();
  return tables.sources.at(first).strategy != Strategy::escrow ? first : SourceId{};
}

void change_source(Tables& tables, SourceId id, tables::Step& step, auto change) {
  if (!id) return;
  Source source = tables.sources.at(id);
  change(source);
  step.put(tables.sources, source);
}

void count(std::unsigned_integral auto& counter, int sign) { sign > 0 ? ++counter : --counter; }

/// With the sign -1, takes back all that the sighting has done for now.
void apply_for_now(Tables& tables, const Sighting& sighting, int sign, tables::Step& step) {
  const Log& log = sighting.log;
  change_source(tables, sighting.source, step, [&](Source& source) {
    switch (log.kind) {
      case LogKind::transfer: source.unfinal_out += sign * log.amount; break;
      case LogKind::nonce_used: count(source.nonce, sign); break;
      case LogKind::exit_started:
      case LogKind::exit_finished: count(source.unfinal_exits, sign); break;
      case LogKind::safe_changed:
      case LogKind::blacklisted: count(source.unfinal_alarms, sign); break;
      default: break;
    }
  });
  if (!sighting.is_confirmed) return;
  change_source(tables, sighting.receiver, step,
                [&](Source& source) { source.unfinal_in += sign * log.amount; });
}

/// Null unless the log shows one of our open orders, as it was given.
const Order* order_shown_by(Tables& tables, ChainId chain, const Log& log, tables::Step& step) {
  const Order* order = step.find(tables.orders, order_named(tables.chains.at(chain), log.id));
  return order != nullptr && order->chain == chain && order->is_open() &&
                 order->amount == log.amount
             ? order
             : nullptr;
}

/// This need not be final: the address depends only on the order, which is sent until it is done.
void open_account(Tables& tables, SourceId id, const Address& address, tables::Step& step) {
  const Source source = tables.sources.at(id);
  if (source.is_open) return;
  SourceProfile profile = step.at(tables.profiles, {id});
  profile.address = address;
  step.put(tables.profiles, profile);
  step.put(tables.addresses, SourcesAt{{source.chain, address}, {id}});
  change_source(tables, id, step, [](Source& opened) { opened.is_open = true; });
  Purse purse = tables.purses.at({source.wallet});
  purse.source = std::max(purse.source, id);
  store_purse(tables, purse, step);
  give_notice(tables, {.source = id, .type = NoticeType::opened}, step);
  square(tables, source.wallet, Arrears::collect, step);
}

void note_order(Tables& tables, ChainId id, const Log& log, tables::Step& step) {
  if (const Order* order = order_shown_by(tables, id, log, step)) {
    if (order->kind == OrderKind::open) open_account(tables, order->source, log.account, step);
    return;
  }
  Chain chain = tables.chains.at(id);
  if (log.amount == 0 || chain.settles_from >= log.place.block) return;
  chain.settles_from = log.place.block;
  step.put(tables.chains, chain);
}

void book_transfer(Tables& tables, SourceId id, std::int64_t amount, tables::Step& step) {
  if (!id) return;
  change_source(tables, id, step, [&](Source& source) { source.balance += amount; });
  const Source source = tables.sources.at(id);
  if (source.strategy == Strategy::prepaid) {
    book_custody(tables, source, ledger::Role::vaults, amount, {}, step);
  }
  if (amount < 0) return;
  give_notice(tables, {.source = id, .type = NoticeType::deposit, .tokens = amount}, step);
  square(tables, source.wallet, Arrears::collect, step);
}

/// Every signature for that nonce is dead now.
void book_nonce(Tables& tables, SourceId id, tables::Step& step) {
  SourceProfile profile = step.at(tables.profiles, {id});
  const std::uint64_t used = profile.final_nonce++;
  std::erase_if(profile.cosigned, [&](const auto& signed_for) { return signed_for.nonce <= used; });
  const bool is_cleansed = profile.cleansing_nonce == used;
  if (is_cleansed) profile.cleansing_nonce.reset();
  step.put(tables.profiles, profile);
  change_source(tables, id, step, [&](Source& source) {
    ++source.nonce;
    source.cosigned = 0;
    for (const auto& signed_for : profile.cosigned) source.cosigned += signed_for.amount;
    if (is_cleansed) source.epoch = tables.chains.at(source.chain).epoch;
  });
  square(tables, tables.sources.at(id).wallet, Arrears::collect, step);
}

void book_session_key(Tables& tables, SourceId id, const Address& key, tables::Step& step) {
  SourceProfile profile = step.at(tables.profiles, {id});
  if (key == profile.session_key.address) return;
  if (key == Address{} || key != profile.next_session_key.address) {
    change_source(tables, id, step, [](Source& source) { source.is_tampered = true; });
    return give_notice(tables, {.source = id, .type = NoticeType::frozen}, step);
  }
  profile.session_key = std::exchange(profile.next_session_key, {});
  step.put(tables.profiles, profile);
}

void book_standing(Tables& tables, SourceId id, const Log& log, tables::Step& step) {
  const Source before = tables.sources.at(id);
  change_source(tables, id, step, [&](Source& source) {
    switch (log.kind) {
      case LogKind::safe_changed: source.is_tampered = true; break;
      case LogKind::exit_started: source.is_exiting = true; break;
      case LogKind::exit_cancelled: source.is_exiting = false; break;
      case LogKind::exit_finished: source.has_exited = true; break;
      case LogKind::cap_set: source.cap = log.amount; break;
      case LogKind::blacklisted: source.is_blacklisted = true; break;
      case LogKind::unblacklisted: source.is_blacklisted = false; break;
      default: break;
    }
  });
  const bool is_frozen = log.kind == LogKind::blacklisted ||
                         (log.kind == LogKind::safe_changed && !before.is_tampered &&
                          !before.is_exiting && !before.has_exited);
  if (!is_frozen && log.kind != LogKind::exit_started) return;
  give_notice(tables,
              {.source = id, .type = is_frozen ? NoticeType::frozen : NoticeType::exit_started},
              step);
}

bool book_stray(Tables& tables, ChainId chain, const Log& log, tables::Step& step) {
  const SourceId source = log.amount != 0 ? adopt_stray(tables, chain, log, step) : SourceId{};
  if (source) square(tables, tables.sources.at(source).wallet, Arrears::collect, step);
  return static_cast<bool>(source);
}

/// False if it is of no order or source that we know.
bool book_order(Tables& tables, ChainId chain, const Log& log, tables::Step& step) {
  const bool is_reclaimed = log.kind == LogKind::reclaimed;
  const Order* known = is_reclaimed
                           ? step.find(tables.orders, order_named(tables.chains.at(chain), log.id))
                           : order_shown_by(tables, chain, log, step);
  if (known == nullptr && !is_reclaimed) return book_stray(tables, chain, log, step);
  if (known == nullptr || (is_reclaimed && known->standing != log.amount)) return false;
  const OrderId id = known->id;
  const ledger::AccountId wallet = tables.sources.at(known->source).wallet;
  is_reclaimed ? note_reclaimed(tables, id, log.amount, step)
               : complete_order(tables, id, log.transaction_hash, step);
  square(tables, wallet, is_reclaimed ? Arrears::collect : Arrears::leave, step);
  return true;
}

void book_one(Tables& tables, const Sighting& sighting, tables::Step& step) {
  const Log& log = sighting.log;
  Watch watch = tables.watches.at({sighting.id.chain});
  apply_for_now(tables, sighting, -1, step);
  if (names_an_order(log)) {
    // A release that comes after its hold was reclaimed moves nothing.
    if (!book_order(tables, sighting.id.chain, log, step) && log.amount != 0) {
      ++watch.strays;
      watch.stray_amount = std::min(watch.stray_amount + log.amount, base::max_amount);
    }
  } else if (log.kind == LogKind::transfer) {
    book_transfer(tables, sighting.source, -log.amount, step);
    book_transfer(tables, sighting.receiver, log.amount, step);
  } else if (log.kind == LogKind::nonce_used) {
    book_nonce(tables, sighting.source, step);
  } else if (log.kind == LogKind::session_key_set) {
    book_session_key(tables, sighting.source, log.other, step);
  } else {
    book_standing(tables, sighting.source, log, step);
  }
  watch.booked = sighting.id.place;
  step.put(tables.watches, watch);
  step.erase(tables.sightings, sighting.id);
}

/// One read from the disk for all, and not one for each.
void load_orders(Tables& tables, std::span<const Sighting> sightings, tables::Step& step) {
  std::vector<OrderId> ids;
  for (const Sighting& sighting : sightings) {
    if (!names_an_order(sighting.log)) continue;
    ids.push_back(order_named(tables.chains.at(sighting.id.chain), sighting.log.id));
  }
  step.load(tables.orders, std::span<const OrderId>(ids));
}

}  // namespace

std::vector<Source> sources_at(const tables::Reader& stored, ChainId chain,
                               const Address& address) {
  std::vector<Source> sources;
  const SourcesAt entry = stored.find<SourcesAt>({chain, address}).value_or(SourcesAt{});
  sources.reserve(entry.sources.size());
  for (const SourceId id : entry.sources) sources.push_back(stored.at<Source>(id));
  return sources;
}

bool concerns_us(const tables::Reader& stored, ChainId chain, const Log& log) {
  const auto is_ours = [&](const Address& address) {
    const auto entry = stored.find<SourcesAt>({chain, address});
    return entry && stored.at<Source>(entry->sources.front()).strategy != Strategy::escrow;
  };
  if (names_an_order(log)) return true;
  if (log.kind != LogKind::transfer) return is_ours(log.account);
  return log.amount > 0 && (is_ours(log.account) || is_ours(log.other));
}

std::vector<Sighting> sightings_in(const tables::Reader& stored, ChainId chain, std::uint64_t after,
                                   std::uint64_t through, std::size_t most) {
  std::vector<Sighting> found;
  const auto take = [&](const Sighting& sighting) {
    if (sighting.id.chain != chain || sighting.id.place.block > through) return false;
    // An order and its transfer are booked together, so that its money is never counted as free.
    if (found.size() >= most && (found.size() > most || sighting.log.kind != LogKind::transfer)) {
      return false;
    }
    found.push_back(sighting);
    found.back().log.place = sighting.id.place;
    return true;
  };
  stored.each<Sighting>(Sighting::Key{chain, {after + 1}}, tables::Order::ascending, take);
  return found;
}

void rewind(Tables& tables, ChainId chain, const Block& final, tables::Step& step) {
  Watch watch = tables.watches.at({chain});
  if (watch.final.hash == Word{}) watch.final = final;
  watch.seen = {watch.final.number, watch.final.hash, {}};
  step.put(tables.watches, watch);
}

void forget(Tables& tables, std::span<const Sighting> sightings, tables::Step& step) {
  for (const Sighting& given : sightings) {
    const Sighting* known = tables.sightings.find(given.id);
    if (known == nullptr) continue;
    apply_for_now(tables, *known, -1, step);
    step.erase(tables.sightings, given.id);
  }
}

void note_logs(Tables& tables, ChainId chain, std::span<const Log> logs, tables::Step& step) {
  const Watch watch = tables.watches.at({chain});
  std::vector<OrderId> orders;
  for (const Log& log : logs) {
    if (log.kind == LogKind::order_done)
      orders.push_back(order_named(tables.chains.at(chain), log.id));
  }
  step.load(tables.orders, std::span<const OrderId>(orders));
  for (const Log& log : logs) {
    Sighting sighting{{chain, log.place}, log};
    if (log.place.block <= watch.final.number || log.place <= watch.booked ||
        tables.sightings.find(sighting.id) != nullptr) {
      continue;
    }
    if (!names_an_order(log)) {
      sighting.source = account_at(tables, chain, log.account);
      if (log.kind == LogKind::transfer) sighting.receiver = account_at(tables, chain, log.other);
      if (!sighting.source && !sighting.receiver) continue;
    } else if (log.kind == LogKind::order_done) {
      note_order(tables, chain, log, step);
    }
    step.put(tables.sightings, sighting);
    apply_for_now(tables, sighting, 1, step);
  }
}

void advance(Tables& tables, ChainId chain, const Block& seen, bool is_blocked,
             tables::Step& step) {
  Watch watch = tables.watches.at({chain});
  watch.seen = seen;
  watch.is_blocked = is_blocked;
  step.put(tables.watches, watch);
}

void confirm(Tables& tables, std::span<const Sighting> sightings, tables::Step& step) {
  for (const Sighting& given : sightings) {
    const Sighting* known = tables.sightings.find(given.id);
    if (known == nullptr || !known->receiver || known->is_confirmed) continue;
    Sighting deposit = *known;
    deposit.is_confirmed = true;
    step.put(tables.sightings, deposit);
    change_source(tables, deposit.receiver, step,
                  [&](Source& source) { source.unfinal_in += deposit.log.amount; });
    square(tables, tables.sources.at(deposit.receiver).wallet, Arrears::collect, step);
  }
}

void book(Tables& tables, std::span<const Sighting> sightings, tables::Step& step) {
  load_orders(tables, sightings, step);
  for (const Sighting& given : sightings) {
    const Sighting* known = tables.sightings.find(given.id);
    if (known != nullptr) book_one(tables, Sighting(*known), step);
  }
}

void finish_booking(Tables& tables, ChainId chain, const Block& final, tables::Step& step) {
  Watch watch = tables.watches.at({chain});
  watch.final = final;
  step.put(tables.watches, watch);
}

void halt(Tables& tables, ChainId id, tables::Step& step) {
  Chain chain = tables.chains.at(id);
  chain.is_halted = true;
  step.put(tables.chains, chain);
}

void note_balance(Tables& tables, SourceId id, std::int64_t amount, tables::Step& step) {
  Source source = tables.sources.at(id);
  const std::int64_t before = std::exchange(source.reported, amount);
  if (amount == before) return;
  step.put(tables.sources, source);
  if (amount > before) square(tables, source.wallet, Arrears::collect, step);
}

}  // namespace chain
