#include "switch/acquirer/issuer_role.hpp"

#include <fmt/core.h>

#include "acquiring/outbox.hpp"

namespace switching {
namespace {

using issuing::Reason;

/// Also how late an answer's time may be found to have run out.
constexpr std::chrono::milliseconds between_sweeps{50};
constexpr std::size_t max_given_up = 16'384;
/// Requests wait while a day closes.
constexpr std::chrono::milliseconds between_looks_at_close{2};

/// Moves the link's day on, and finds what is to be sent.
struct LookWork final : LinkWork {
  LookWork(acquiring::Tables& own_tables, issuing::SourceId own_link, bool own_is_up)
      : LinkWork(Task::role, own_tables.issuing),
        acquiring(own_tables),
        link(own_link),
        is_up(own_is_up) {}

  void decide(tables::Step& step) override {
    if (!is_up) return;
    close_day_if_over(acquiring, {link}, step);
    is_closing = acquiring.counterparties.at({link}).is_paused(step.now());
    ready = ready_advices(acquiring, link, step.now());
  }

  acquiring::Tables& acquiring;
  issuing::SourceId link;
  bool is_up;
  bool is_closing = false;
  std::vector<acquiring::Advice> ready;
};

/// Applies a reply that no terminal waits for.
struct ReplyWork final : LinkWork {
  ReplyWork(issuing::Tables& own_tables, store::Decide own_apply)
      : LinkWork(Task::role, own_tables), apply(std::move(own_apply)) {}

  void decide(tables::Step& step) override {
    if (is_authentic()) apply(step);
  }

  store::Decide apply;
};

bool answers(const iso8583::Message& reply, const acquiring::Outgoing& request) {
  return reply.mti()[1] == class_of(request.kind) && reply.mti()[2] == '1' &&
         (!reply.has(37) || reply.get(37) == acquiring::reference_of(request.reference).view());
}

}  // namespace

IssuerRole::IssuerRole(const RoleParts& parts, const IssuerSettings& issuer)
    : link_(parts),
      issuer_(issuer),
      answer_timer_(parts.services.reactor, [this] { give_up_overdue(); }),
      look_timer_(parts.services.reactor, [this] { look(); }) {}

void IssuerRole::enrol(issuing::SourceId source, tables::Step& step) {
  source_ = source;
  link_.enrol(source, issuer_, step);
}

bool IssuerRole::is_available() {
  return link_.exchange.is_up() && awaited_.size() < link_.settings.limits.in_flight_per_connection;
}

IssuerRole* IssuerRole::or_fallback() {
  if (is_available()) return this;
  return fallback_ != nullptr && fallback_->is_available() ? fallback_ : nullptr;
}

void IssuerRole::conclude(std::unique_ptr<PaymentWork> work, Reason reason) {
  work->take_answer({reason});
  link_.exchange.resubmit(std::move(work));
}

void IssuerRole::forward(std::unique_ptr<PaymentWork> work, Moment now) {
  const acquiring::Outgoing& request = work->outcome.outgoing;
  const std::uint32_t stan = request.trace.stan;
  const CardTask& card = *work->card;
  if (!is_available() || awaited_.contains(stan) || !card.evidence.pan)
    return conclude(std::move(work), Reason::issuer_unavailable);
  write_request(profile(), issuer_, request, *card.evidence.pan, work->reading,
                card.zone_pin->bytes.reveal(), link_.services.outgoing);
  link_.exchange.send_own();
  awaited_[stan] = {std::move(work), now + issuer_.answer_time};
  answer_timer_.set(now + between_sweeps);
}

void IssuerRole::give_up_overdue() {
  const Moment now = std::chrono::steady_clock::now();
  std::size_t overdue = 0;
  for (auto each = awaited_.begin(); each != awaited_.end();) {
    if (each->second.due > now) {
      ++each;
      continue;
    }
    if (given_up_.size() == max_given_up) given_up_.pop_front();
    given_up_.emplace_back(each->first, each->second.work->pending);
    conclude(std::move(each->second.work), Reason::issuer_timeout);
    each = awaited_.erase(each);
    ++overdue;
  }
  if (overdue != 0)
    link_.monitor.error(
        fmt::format("requests that had no answer in time, and will be reversed: {}", overdue));
  if (!awaited_.empty()) answer_timer_.set(now + between_sweeps);
  link_.exchange.on_frames_done();
}

bool IssuerRole::SentAdvice::is_answered_by(const Profile& profile,
                                            const iso8583::Message& reply) const {
  if (reply.mti()[1] != message_class) return false;
  if (message_class == '2' || message_class == '4') return reply.mti()[2] == '3';
  if (message_class != '8') return true;
  // A sign-on or an echo may have the same trace number as a cutover.
  iso8583::Scratch scratch;
  const NetworkFunction function = profile.network_functions.find(reply, scratch);
  return function == NetworkFunction::unknown || function == NetworkFunction::cutover;
}

std::string IssuerRole::reference_in(const iso8583::Message& late_reply, std::uint32_t stan) const {
  if (late_reply.has(37)) return std::string(late_reply.get(37));
  const auto found = std::find_if(given_up_.rbegin(), given_up_.rend(),
                                  [&](const auto& each) { return each.first == stan; });
  return found != given_up_.rend() ? std::string(acquiring::reference_of(found->second).view())
                                   : "";
}

bool IssuerRole::take(const Arrival& arrival) {
  if (arrival.inbound.intent != Intent::response) return false;
  const iso8583::Message& reply = link_.services.incoming;
  const std::uint32_t stan = read_name(profile(), reply).stan;
  if (const auto found = awaited_.find(stan);
      found != awaited_.end() && answers(reply, found->second.work->outcome.outgoing)) {
    take_answer(std::move(awaited_.extract(found).mapped().work), arrival);
    return true;
  }
  if (const auto found = sent_.find(stan);
      found != sent_.end() && found->second.is_answered_by(profile(), reply)) {
    take_acknowledgement(found->second, arrival);
    return true;
  }
  const bool is_for_request =
      reply.mti()[2] == '1' && (reply.mti()[1] == '1' || reply.mti()[1] == '2');
  if (!is_for_request || !may_approve(profile(), reply)) return false;
  commit_reply(
      [&tables = link_.tables, link = source_, reference = reference_in(reply, stan),
       stan](tables::Step& step) { note_late_approval(tables, link, reference, stan, step); },
      arrival);
  return true;
}

void IssuerRole::take_acknowledgement(const SentAdvice& advice, const Arrival& arrival) {
  const auto answer = read_acknowledgement(profile(), advice.topic, link_.services.incoming);
  if (!answer.is_final)
    link_.monitor.error(fmt::format("{} refused a stored {} with \"{}\"; it will be repeated",
                                    arrival.connection.peer(), name_of(advice.topic),
                                    answer.code.view()));
  commit_reply([&tables = link_.tables, key = advice.key,
                answer](tables::Step& step) { acknowledge(tables, key, answer, step); },
               arrival);
}

void IssuerRole::take_answer(std::unique_ptr<PaymentWork> work, const Arrival& arrival) {
  const iso8583::Message& reply = link_.services.incoming;
  work->take_answer(read_issuers_answer(profile(), work->outcome.outgoing.amount, reply));
  if (const auto& mac = link_.settings.mac; mac && !link_.exchange.demand_mac(*mac, arrival, *work))
    return conclude(std::move(work), Reason::issuer_timeout);
  if (const auto& path = profile().chip_data; path && reply.has(path->field())) {
    iso8583::Scratch scratch;
    work->for_chip = path->find(reply, scratch).value_or("");
  }
  link_.exchange.resubmit(std::move(work));
}

void IssuerRole::commit_reply(store::Decide apply, const Arrival& arrival) {
  auto work = std::make_unique<ReplyWork>(link_.tables.issuing, std::move(apply));
  if (const auto& mac = link_.settings.mac; mac && !link_.exchange.demand_mac(*mac, arrival, *work))
    return;
  link_.exchange.begin_work(*work, arrival.connection);
  link_.exchange.resubmit(std::move(work));
}

void IssuerRole::look() {
  if (std::exchange(is_looking_, true)) return;
  auto work = std::make_unique<LookWork>(link_.tables, source_, link_.exchange.is_up());
  link_.exchange.adopt(*work);
  link_.exchange.resubmit(std::move(work));
  link_.exchange.on_frames_done();
}

void IssuerRole::complete(std::unique_ptr<LinkWork> work, Moment now) {
  if (work->connection != nullptr) {
    if (work->refusal != Reason::none)
      link_.monitor.error(fmt::format("ignored an answer of {}: {}", work->connection->peer(),
                                      text_of(work->refusal).explanation));
    link_.exchange.end_work(std::move(work));
    return look();  // What waited for that one may go now.
  }
  is_looking_ = false;
  if (work->fate == store::Fate::stopped) return;
  const auto& seen = static_cast<const LookWork&>(*work);
  if (work->fate == store::Fate::durable) send_advices(seen.ready, now);
  look_timer_.set(now + (seen.is_closing ? between_looks_at_close : between_sweeps));
}

// While the link is down none is ready, so all go again as soon as it is back.
void IssuerRole::send_advices(const std::vector<acquiring::Advice>& ready, Moment now) {
  const auto before = std::exchange(sent_, {});
  for (const acquiring::Advice& advice : ready) {
    const auto earlier = before.find(advice.message.trace.stan);
    const bool was_sent = earlier != before.end() && earlier->second.key == advice.id;
    const bool is_due = !was_sent || earlier->second.due <= now;
    sent_[advice.message.trace.stan] = {
        advice.id, advice.topic, class_of(advice),
        is_due ? now + issuer_.repeat_interval : earlier->second.due};
    if (is_due) send_advice(advice, was_sent);
  }
}

void IssuerRole::send_advice(const acquiring::Advice& advice, bool is_repeat) {
  auto pan = advice.payment ? pan_of(link_.services.keys, advice.message) : std::string();
  if (!pan)
    return link_.monitor.error("a stored message's card number cannot be read: " +
                               pan.error().text());
  write_advice(profile(), issuer_, advice, *pan, is_repeat, link_.services.outgoing);
  ::explicit_bzero(pan->data(), pan->size());
  link_.exchange.send_own();
}

}  // namespace switching
