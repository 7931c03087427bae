#include "switch/link_work.hpp"

#include "acquiring/days.hpp"
#include "base/prefetch.hpp"
#include "switch/card_message.hpp"

namespace switching {

using issuing::Reason;

/// A peer that sends no time may use the same trace number tomorrow.
constexpr std::chrono::hours key_request_window{12};

bool LinkWork::awaits_mac_check() const {
  return has_mac && !device_failed && device_task->mac &&
         device_task->mac->result.verdict == hsm::Verdict::none;
}

bool LinkWork::is_authentic() {
  if (!has_mac || mac_version != 0) return true;
  if (awaits_mac_check()) {
    errand = device_queue.get();
    return false;
  }
  const hsm::MacVerdict result =
      !device_failed && device_task->mac ? device_task->mac->result : hsm::MacVerdict{};
  if (result.verdict == hsm::Verdict::passed) {
    mac_version = result.key_version;
    return true;
  }
  refusal = result.verdict == hsm::Verdict::failed ? Reason::mac_wrong : Reason::mac_not_checked;
  return false;
}

bool CardWork::has_verdicts(tables::Step& step) {
  if (request.late || Examination::take_verdicts(examination(), tables, request, step)) return true;
  errand = device_queue.get();
  return false;
}

// The claim comes after the decision, since that may throw tables::Miss and wait for the disk while
// the deadline runs on.
void CardWork::decide(tables::Step& step) {
  request.late = claim.load() == Claim::timed_out;
  if (device_task) {
    // It has had its answer, and must not keep its card's later messages waiting for the device.
    if (request.late && awaits_mac_check()) device_failed = true;
    if (!has_verdicts(step) || !is_authentic()) return;
  }
  decision = issuing::decide(tables, request, step);
  if (request.late || decision.question) return;
  Claim seen = Claim::open;
  if (claim.compare_exchange_strong(seen, Claim::decided) || seen == Claim::decided) return;
  step.undo();
  request.late = true;
  decision = issuing::decide(tables, request, step);
}

void CardWork::prefetch(int stage) {
  stage == 0 ? warm() : issuing::prefetch(tables, request, stage - 1);
}

void CardWork::warm() const {
  base::prefetch_to_write(this, sizeof *this);
  if (device_task) device_task->warm();
}

bool CardWork::time_out() {
  Claim seen = Claim::open;
  return claim.compare_exchange_strong(seen, Claim::timed_out);
}

void CardWork::reset() {
  device_task.reset();
  device_failed = false;
  has_mac = false;
  refusal = {};
  mac_version = 0;
  request.verdicts = {};
  request.referral = {};
  decision.question.reset();
}

TotalsWork::TotalsWork(issuing::Tables& own_tables, issuing::SourceId own_source,
                       const Profile& profile, const iso8583::Message& message)
    : LinkWork(Task::totals, own_tables),
      source(own_source),
      name(read_name(profile, message)),
      peer(profile, message),
      closes_period(profile.totals_close_period) {}

void TotalsWork::decide(tables::Step& step) {
  if (!is_authentic()) return;
  const auto agrees = [&](const issuing::Totals& ours) { return peer.agrees_with(ours); };
  outcome = issuing::reconcile(tables, source, name, peer.currency(), closes_period, agrees, step);
  if (acquiring != nullptr) follow_peers_totals(*acquiring, source, &outcome, step);
}

CutoverWork::CutoverWork(issuing::Tables& own_tables, issuing::SourceId own_source,
                         const Profile& profile, const iso8583::Message& message)
    : LinkWork(Task::cutover, own_tables), source(own_source), name(read_name(profile, message)) {}

void CutoverWork::decide(tables::Step& step) {
  if (!is_authentic()) return;
  issuing::cut_over(tables, source, name, step);
  if (acquiring != nullptr) follow_peers_totals(*acquiring, source, nullptr, step);
}

KeyChangeWork::KeyChangeWork(issuing::Tables& own_tables, hsm::Tables& own_keys, KeyChange change)
    : LinkWork(Task::key_change, own_tables), keys(own_keys) {
  // So that two changes of one key take effect in the order that they were sent.
  lane = std::hash<std::string_view>()(change.name.view()) | 1U;
  device_task = std::make_shared<KeyChangeTask>(std::move(change));
}

// Each new key pushes an old one out, so a repeat must get the key that its first copy got.
bool KeyChangeWork::recall_first_copy(KeyChange& change, base::Instant now) {
  const hsm::Key* key = keys.keys.find(change.name);
  if (key == nullptr || change.request.empty()) return true;
  for (const hsm::Key::Version& version : key->versions) {
    if (version.request != change.request || now - version.created > key_request_window) continue;
    change.made = version.key;
    if (&version == key->current()) return true;
    stored = base::fail(base::ErrorCode::conflict, "", "it repeats a request for an earlier key");
    refusal = Reason::key_refused;
    return false;
  }
  return true;
}

void KeyChangeWork::decide(tables::Step& step) {
  if (!is_authentic()) return;
  if (device_failed) {
    refusal = Reason::hsm_unavailable;
    return;
  }
  auto& asked = static_cast<KeyChangeTask&>(*device_task);
  if (!asked.result) {
    if (recall_first_copy(asked.change, step.now())) {
      asked.is_ready = true;
      errand = device_queue.get();
    }
    return;
  }
  stored = asked.result->and_then([&](const ChangedKey& key) {
    changed = key;
    return hsm::add_key_version(keys, asked.change.name, key.key, hsm::Rotation::keep_previous,
                                step, asked.change.request);
  });
  if (stored) return;
  const bool is_passing = stored.error().code == base::ErrorCode::unavailable;
  refusal = is_passing ? Reason::hsm_unavailable : Reason::key_refused;
}

}  // namespace switching
