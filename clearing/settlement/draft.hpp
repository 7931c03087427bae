#pragma once

#include <map>

#include "clearing/settlement/tables.hpp"
#include "clearing/settlement/tally.hpp"

namespace clearing::settlement {

/// A change to one settlement, which touches no table until it is saved.
class Draft {
 public:
  /// Of that cycle's settlement, which may be new.
  Draft(Tables& tables, const Cycle& cycle, tables::Step& step);

  /// The tenant's share, which may be new. It stays where it is while the draft lives.
  [[nodiscard]] Share& share(base::TenantId tenant);
  void move(base::TenantId tenant, const Leg& leg);
  /// Notes that a sum has passed its limit, unless it `fits`.
  void check(bool fits) { fits_ = fits_ && fits; }

  /// Takes the place of any other for its currency, in every share.
  void set_rate(const Rate& rate);
  /// Draws each share's part of `covered` on its own float, which pays `cost` for all of it.
  void draw(std::int64_t covered, base::Money cost);
  /// Once the net is paid, or is agreed to be zero, lets the shares pay each other what is left.
  void square();

  /// Books the gain or loss of each share that was touched, and makes one posting for it. It fails
  /// only at a limit, and then has changed nothing.
  [[nodiscard]] base::Result<SettlementId> save();

  Settlement settlement;

 private:
  struct Touched {
    Share share;
    std::vector<Leg> legs;
  };

  Touched& touch(base::TenantId tenant);
  void touch_all();
  [[nodiscard]] std::optional<Rate> rate_between_shares();
  void revalue(Share& share);
  void draw_shares(std::int64_t covered, std::int64_t cost, const Rate& rate);
  [[nodiscard]] bool fits_the_ledger() const;
  void post(const Touched& touched);

  Tables& tables_;
  tables::Step& step_;
  std::map<base::TenantId, Touched> touched_;
  bool fits_ = true;
};

}  // namespace clearing::settlement
