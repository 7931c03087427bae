#include "store/work.hpp"

#include <algorithm>

namespace store {
namespace {

struct FunctionWork final : Work {
  Decide function;
  WhenDone done;

  void decide(tables::Step& step) override { function(step); }
};

struct FunctionClient final : Client {
  void finished(Works works) override {
    for (const auto& work : works) static_cast<FunctionWork&>(*work).done(work->fate);
  }
};

/// Gives each taker all its work in one call.
template <class Taker>
void deal_out(Works works, Taker* Work::* taker_of, void (Taker::*take)(Works)) {
  while (!works.empty()) {
    Taker* const taker = (*works.front()).*taker_of;
    Works own;
    Works others;
    own.reserve(works.size());
    for (auto& work : works) ((*work).*taker_of == taker ? own : others).push_back(std::move(work));
    (taker->*take)(std::move(own));
    works = std::move(others);
  }
}

}  // namespace

base::Result<> to_result(Fate fate) {
  using base::ErrorCode;
  switch (fate) {
    case Fate::durable: return {};
    case Fate::disk_full:
      return base::fail(ErrorCode::unavailable, "",
                        "the disk is nearly full, so nothing was changed");
    case Fate::too_large:
      return base::fail(ErrorCode::limit_exceeded, "", "the change is too large for one commit");
    case Fate::unreadable:
      return base::fail(ErrorCode::unavailable, "",
                        "a person's key is damaged in the vault; `holdfast verify` names it");
    case Fate::stopped: break;
  }
  return base::fail(ErrorCode::unavailable, "", "the server stopped, and the outcome is unknown");
}

std::unique_ptr<Work> make_work(Decide decide, WhenDone done, Priority priority) {
  static FunctionClient client;
  auto work = std::make_unique<FunctionWork>();
  work->function = std::move(decide);
  work->done = std::move(done);
  work->client = &client;
  work->priority = priority;
  return work;
}

void finish(Works works) { deal_out(std::move(works), &Work::client, &Client::finished); }

void send_on_errands(Works works) { deal_out(std::move(works), &Work::errand, &Errands::take); }

}  // namespace store
