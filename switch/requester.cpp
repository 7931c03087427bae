#include "switch/requester.hpp"

#include <algorithm>

namespace switching {
namespace {

constexpr std::chrono::milliseconds request_sweep_interval{50};

/// Whether the response has that field as it was sent, or leaves it out.
bool echoes_field(const Draft& asked, const iso8583::Message& response, int field) {
  const auto sent = asked.fields.find(field);
  return !response.has(field) || sent == asked.fields.end() || sent->second == response.get(field);
}

}  // namespace

Requester::Requester(const Profile& profile, const RequestTimes& times,
                     std::shared_ptr<const Intents> intents, Services& services, Carrier& carrier)
    : profile_(profile),
      times_(times),
      intents_(std::move(intents)),
      services_(services),
      carrier_(carrier),
      timer_(services.reactor, [this] { sweep(); }) {}

void Requester::start(std::uint64_t intent, Moment now) {
  attend(intent, open_.try_emplace(intent, Open{now + times_.wait}).first->second, now);
  timer_.set(now + request_sweep_interval);
}

void Requester::resume(std::uint64_t intent, Moment now) {
  open_.try_emplace(intent, Open{now});
  timer_.set(now);
}

void Requester::sweep() {
  const Moment now = std::chrono::steady_clock::now();
  for (auto& [intent, open] : open_) attend(intent, open, now);
  if (!open_.empty()) timer_.set(now + request_sweep_interval);
}

void Requester::attend(std::uint64_t intent, Open& open, Moment now) {
  if (open.is_with_store) return;
  const bool is_due = now >= open.due;
  const bool is_repeat = open.owed && open.owed->is_reversal();
  if (is_repeat && !(is_due && carrier_.is_up())) return;
  const bool has_room = by_stan_.size() + with_store_ < max_unanswered;
  if (!is_due && (open.owed || !has_room || !carrier_.is_up())) return;
  open.is_with_store = true;
  ++with_store_;
  auto work = work_for(intent, is_due ? RequestEvent::given_up : RequestEvent::ready);
  work->is_repeat = is_repeat;
  carrier_.commit(std::move(work));
}

void Requester::send_owed(Open& open, Moment now) {
  if (!open.owed || !carrier_.is_up()) return;
  carrier_.transmit(*open.owed);
  open.due = now + (open.owed->is_reversal() ? times_.repeat : times_.answer);
  open.owed->mti.back() = '1';
}

std::unique_ptr<RequestWork> Requester::work_for(std::uint64_t intent, RequestEvent event) const {
  auto work = std::make_unique<RequestWork>(services_.tables);
  work->intents = intents_;
  work->intent = intent;
  work->event = event;
  work->lane = intent << 1U;  // Even, unlike a card's. An answer that came in time goes first.
  return work;
}

std::optional<RequestEvent> Requester::event_of(const Draft& asked,
                                                const iso8583::Message& response) const {
  const std::string_view code = base::trim(response.get(39));
  const bool approves = code == profile_.response_codes.of(issuing::Reason::approved);
  if (asked.is_reversal()) {
    // No action was taken, or there was no original: either way nothing stands.
    return approves || code == "21" || code == "25" ? std::optional(RequestEvent::reversed)
                                                    : std::nullopt;
  }
  if (approves && echoes_field(asked, response, 4)) return RequestEvent::approved;
  // In progress, too late, a duplicate, or some other kind of approval: money may have moved.
  const bool is_unclear = approves || code.empty() || code == "09" || code == "68" ||
                          code == "94" || profile_.is_approval_code(code);
  return is_unclear ? RequestEvent::given_up : RequestEvent::declined;
}

std::unique_ptr<RequestWork> Requester::take_response(const iso8583::Message& response) {
  for (auto [found, end] = by_stan_.equal_range(response.get(11)); found != end; ++found) {
    const std::optional<Draft>& asked = open_.at(found->second).owed;
    if (!asked || asked->mti[1] != response.mti()[1] || !echoes_field(*asked, response, 7))
      continue;
    const auto event = event_of(*asked, response);
    if (!event) return nullptr;
    auto work = work_for(found->second, *event);
    work->code = response.get(39);
    return work;
  }
  return nullptr;
}

void Requester::forget_message(Open& open) {
  if (!open.owed) return;
  auto found = by_stan_.lower_bound(open.owed->fields.at(11));
  while (&open_.at(found->second) != &open) ++found;
  by_stan_.erase(found);
  open.owed.reset();
}

// Work that was not committed leaves the intent as it was, for a later sweep.
void Requester::complete(RequestWork& work, Moment now) {
  const bool is_ours = work.connection == nullptr;
  if (is_ours) --with_store_;
  const auto found = open_.find(work.intent);
  if (found == open_.end()) return;
  Open& open = found->second;
  if (is_ours) open.is_with_store = false;
  if (work.is_repeat && work.fate != store::Fate::stopped) return send_owed(open, now);
  if (work.fate != store::Fate::durable || work.refusal != issuing::Reason::none) return;
  if (work.owed && open.owed && (open.owed->is_reversal() || !work.owed->is_reversal())) return;
  forget_message(open);
  if (!work.owed) return static_cast<void>(open_.erase(found));
  by_stan_.emplace(work.owed->fields.at(11), work.intent);
  open.owed = std::move(work.owed);
  open.due = now;
  send_owed(open, now);
}

}  // namespace switching
