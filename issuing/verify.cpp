#include <unordered_map>

#include "issuing/referral.hpp"
#include "issuing/transactions.hpp"
#include "issuing/verify_cards.hpp"

namespace issuing {
namespace {

using tables::Findings;
using tables::Reader;

/// Returns where the event's transaction stood before it.
Position verify_link(const Reader& stored, const CardEvent& event, Findings& findings) {
  if (!event.follows) return {};
  EventId before{event.follows.number};
  bool listed = false;
  tables::each_member<FollowUp>(stored, event.follows, event.id, tables::Order::descending,
                                [&](EventId id) {
                                  if (id == event.id) return listed = true;
                                  before = id;
                                  return false;
                                });
  const auto amended = stored.find<CardEvent>(event.amends);
  findings.expect(listed && amended && event.amends == before && amended->card == event.card,
                  "event {} does not carry on from its transaction's last event", event.id.number);
  return amended ? amended->position : Position{};
}

void verify_posting(const Reader& stored, const CardEvent& event, const Position& before,
                    Findings& findings) {
  const Position& after = event.position;
  std::int64_t posted = 0;
  if (const auto posting =
          event.posting ? stored.find<ledger::Posting>(event.posting) : std::nullopt) {
    for (const ledger::Line& line : posting->lines) {
      if (line.account == after.account) posted = after.credit ? line.amount : -line.amount;
    }
  }
  const std::int64_t moved =
      after.posted + after.posted_charge().total() - before.posted - before.posted_charge().total();
  findings.expect(moved == posted, "event {} moves {}, but its posting moves {}", event.id.number,
                  moved, posted);
}

}  // namespace

void verify(const Reader& stored, ledger::ClaimedHolds& holds, Findings& findings) {
  verify_cards(stored, findings);
  std::unordered_map<CardId, EventId, tables::KeyHash> heads;
  std::int64_t postings = 0;
  claim_reserved_funds(stored, holds);
  stored.all<CardEvent>([&](const CardEvent& event) {
    findings.expect(std::exchange(heads[event.card], event.id) == event.previous,
                    "event {} does not carry on from its card's last event", event.id.number);
    const Position before = verify_link(stored, event, findings);
    const Position& after = event.position;
    findings.expect(after.pending >= 0 && after.cleared >= 0 && after.posted >= after.cleared &&
                        (after.pending > 0) == (after.status == Status::pending),
                    "event {} leaves its transaction in an impossible state", event.id.number);
    verify_posting(stored, event, before, findings);
    postings += event.posting ? 1 : 0;
    if (before.held() != 0) holds[before.account] -= before.held();
    if (after.held() != 0) holds[after.account] += after.held();
  });
  stored.all<ledger::Posting>([&](const ledger::Posting& posting) {
    const bool by_card = posting.purpose >= ledger::Purpose::card_payment &&
                         posting.purpose <= ledger::Purpose::card_adjustment;
    postings -= by_card ? 1 : 0;
  });
  findings.expect(postings == 0, "card events and card postings differ in number by {}", postings);

  const EventId strangers =
      stored.find<StrangerActivity>(0).value_or(StrangerActivity{}).last_event;
  for (const auto& [card, head] : heads) {
    const EventId known =
        card ? stored.find<CardActivity>(card).value_or(CardActivity{}).last_event : strangers;
    findings.expect(known == head, "card {} does not point to its last event", card.number);
  }
}

}  // namespace issuing
