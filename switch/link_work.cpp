#include "switch/link_work.hpp"

#include "switch/card_message.hpp"

namespace switching {

// The claim comes after the decision, since that may throw tables::Miss and wait for the disk while
// the deadline runs on.
void CardWork::decide(tables::Step& step) {
  request.late = claim.load() == Claim::timed_out;
  decision = issuing::decide(tables, request, step);
  Claim seen = Claim::open;
  if (request.late || claim.compare_exchange_strong(seen, Claim::decided)) return;
  if (seen == Claim::decided) return;
  step.undo();
  request.late = true;
  decision = issuing::decide(tables, request, step);
}

bool CardWork::time_out() {
  Claim seen = Claim::open;
  return claim.compare_exchange_strong(seen, Claim::timed_out);
}

TotalsWork::TotalsWork(issuing::Tables& own_tables, issuing::SourceId own_source,
                       const Profile& profile, const iso8583::Message& message)
    : LinkWork(Task::totals, own_tables),
      source(own_source),
      name(read_name(profile, message)),
      peer(profile, message),
      closes_period(profile.totals_close_period) {}

void TotalsWork::decide(tables::Step& step) {
  const auto agrees = [&](const issuing::Totals& ours) { return peer.agrees_with(ours); };
  outcome = issuing::reconcile(tables, source, name, peer.currency(), closes_period, agrees, step);
}

CutoverWork::CutoverWork(issuing::Tables& own_tables, issuing::SourceId own_source,
                         const Profile& profile, const iso8583::Message& message)
    : LinkWork(Task::cutover, own_tables), source(own_source), name(read_name(profile, message)) {}

void CutoverWork::decide(tables::Step& step) { issuing::cut_over(tables, source, name, step); }

}  // namespace switching
