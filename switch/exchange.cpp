#include "switch/exchange.hpp"

#include <fmt/core.h>

#include <cstring>

#include "iso8583/codec.hpp"

namespace switching {
namespace {

using issuing::Reason;
using Task = LinkWork::Task;

/// Idle work beyond this much is freed after a burst.
constexpr std::size_t max_pooled_work = 4'096;

/// A large read goes to the writer in parts, so that it decides while this thread decodes.
constexpr std::size_t max_batch = 128;

std::uint64_t lane_of(const hsm::Fingerprint& card) {
  std::uint64_t lane = 0;
  std::memcpy(&lane, card.digest.data(), sizeof lane);
  return lane | 1U;
}

NetworkFunction function_of(Session::Action action) {
  if (action == Session::Action::send_sign_on) return NetworkFunction::sign_on;
  return action == Session::Action::send_echo ? NetworkFunction::echo : NetworkFunction::sign_off;
}

}  // namespace

Exchange::Exchange(const LinkSettings& settings, Services& services, Monitor& monitor)
    : settings_(settings),
      profile_(settings.profile),
      services_(services),
      monitor_(monitor),
      deadline_timer_(services.reactor, [this] { on_deadline(); }) {
  pool_.push_back(std::make_unique<CardWork>(services_.tables));
}

void Exchange::on_frame(Connection& connection, const iso8583::Frame& frame, Moment now) {
  const Inbound inbound =
      read_inbound(profile_, frame.body, services_.incoming, card_, pool_.back()->request);
  const Arrival arrival{connection, frame, inbound, now};
  ++monitor_.counters.received[static_cast<std::size_t>(inbound.kind)];
  if (inbound.is_broken() || monitor_.is_watched()) observe(arrival);
  switch (inbound.intent) {
    case Intent::decide: return take_card_message(arrival);
    case Intent::reconcile:
      return submit(
          std::make_unique<TotalsWork>(services_.tables, source_, profile_, services_.incoming),
          arrival);
    case Intent::manage: return manage(arrival);
    case Intent::response: return take_response(connection);
    case Intent::refuse: return refuse(arrival, inbound.refusal);
    case Intent::drop: ++monitor_.counters.dropped;
  }
}

void Exchange::observe(const Arrival& arrival) {
  const Connection& connection = arrival.connection;
  const std::string problem = arrival.inbound.problem();
  if (arrival.inbound.is_broken()) {
    ++monitor_.counters.decode_errors;
    monitor_.error(fmt::format("{} sent a broken message: {}", connection.peer(), problem));
  }
  // A watcher finds a fault for itself, when it decodes the message.
  const std::string_view note = arrival.inbound.fault ? std::string_view() : problem;
  monitor_.show({Way::in, connection.id(), connection.peer(), arrival.frame.body, note});
}

void Exchange::take_card_message(const Arrival& arrival) {
  const bool is_request = issuing::is_request(card_kind(arrival.inbound.kind));
  if (is_request && !arrival.connection.session().takes_requests()) {
    return refuse(arrival, Reason::not_signed_on);
  }
  std::unique_ptr<CardWork> work = std::move(pool_.back());
  pool_.pop_back();
  if (pool_.empty()) pool_.push_back(std::make_unique<CardWork>(services_.tables));

  work->request.card = card_.pan ? services_.hasher.of_pan(*card_.pan)
                                 : services_.hasher.of_processor_id(card_.processor_id.view());
  work->request.source = source_;
  work->lane = lane_of(work->request.card);
  work->claim.store(CardWork::Claim::open, std::memory_order_relaxed);
  if (is_request) deadlines_.push_back(*work);
  submit(std::move(work), arrival);
}

void Exchange::manage(const Arrival& arrival) {
  Connection& connection = arrival.connection;
  const NetworkFunction function = arrival.inbound.function;
  if (function == NetworkFunction::cutover) {
    return submit(
        std::make_unique<CutoverWork>(services_.tables, source_, profile_, services_.incoming),
        arrival);
  }
  if (function == NetworkFunction::sign_on) {
    connection.session().peer_signed_on();
    monitor_.event(connection.peer() + " signed on");
  } else if (function == NetworkFunction::sign_off) {
    connection.session().peer_signed_off();
    monitor_.event(connection.peer() + " signed off");
  }
  reply_at_once(arrival, profile_.response_codes.network_accepted.view());
}

void Exchange::take_response(Connection& connection) {
  const iso8583::Message& response = services_.incoming;
  const bool accepted = accepts_network_request(profile_, response);
  const bool ours = response.mti()[1] == '8' &&
                    connection.session().responded(read_name(profile_, response).stan, accepted);
  if (!ours) ++monitor_.counters.dropped;
  if (ours && !accepted) monitor_.error(connection.peer() + " refused our sign-on or echo");
}

void Exchange::submit(std::unique_ptr<LinkWork> work, const Arrival& arrival) {
  if (!work->keeps_client) {
    work->keeps_client = services_.client;
    work->client = services_.client.get();
    work->exchange = this;
  }
  work->connection = &arrival.connection;
  work->received = arrival.now;
  work->address.keep(profile_, arrival.inbound.kind, services_.incoming, arrival.frame.header);
  arrival.connection.begin_work();
  ++in_flight_;
  batch_.push_back(std::move(work));
  if (batch_.size() == max_batch) on_frames_done();
}

void Exchange::on_frames_done() {
  if (batch_.empty()) return;
  const std::size_t size = batch_.size();
  services_.store.submit(std::exchange(batch_, {}));
  batch_.reserve(size);
  if (!deadlines_.empty()) deadline_timer_.set(deadlines_.front().received + settings_.deadline);
}

void Exchange::reply_at_once(const Arrival& arrival, std::string_view code) {
  address_.keep(profile_, arrival.inbound.kind, services_.incoming, arrival.frame.header);
  write_reply(address_, code, services_.outgoing);
  send(arrival.connection, arrival.frame.header);
}

void Exchange::refuse(const Arrival& arrival, Reason reason) {
  monitor_.count(reason);
  const bool reversal = issuing::is_reversal(card_kind(arrival.inbound.kind));
  reply_at_once(arrival, profile_.response_codes.of(reason, reversal));
}

void Exchange::write_refusal(const ReturnAddress& address, Reason reason) {
  monitor_.count(reason);
  write_reply(address, profile_.response_codes.of(reason, address.is_reversal()),
              services_.outgoing);
}

void Exchange::write_outcome(const LinkWork& work) {
  iso8583::Message& reply = services_.outgoing;
  if (work.fate != store::Fate::durable) {
    write_refusal(work.address, Reason::store_unavailable);
  } else if (work.task == Task::card) {
    const auto& card = static_cast<const CardWork&>(work);
    monitor_.count(card.decision.answer.reason);
    monitor_.counters.repeats += card.decision.repeat ? 1 : 0;
    write_answer(profile_, work.address, card.request.message, card.decision.answer, reply);
  } else if (work.task == Task::totals) {
    write_totals(profile_, work.address, static_cast<const TotalsWork&>(work).outcome, reply);
  } else {
    write_reply(work.address, profile_.response_codes.network_accepted.view(), reply);
  }
}

void Exchange::send_outcome(const LinkWork& work, Moment now) {
  monitor_.counters.latency.add(now - work.received);
  send(*work.connection, work.address.frame_header());
}

void Exchange::complete(std::unique_ptr<LinkWork> work, Moment now) {
  auto* const card = work->task == Task::card ? static_cast<CardWork*>(work.get()) : nullptr;
  const bool answered = card != nullptr && card->claim.load() == CardWork::Claim::timed_out;
  if (!answered && work->fate != store::Fate::stopped) {
    write_outcome(*work);
    send_outcome(*work, now);
  }
  work->connection->end_work();
  touch(*work->connection);
  --in_flight_;
  if (card == nullptr) return;
  if (card->deadline_hook.is_linked()) deadlines_.erase(deadlines_.iterator_to(*card));
  if (pool_.size() < max_pooled_work) pool_.emplace_back(static_cast<CardWork*>(work.release()));
}

void Exchange::on_deadline() {
  const Moment now = std::chrono::steady_clock::now();
  while (!deadlines_.empty() && deadlines_.front().received + settings_.deadline <= now) {
    CardWork& work = deadlines_.front();
    deadlines_.pop_front();
    if (!work.time_out()) continue;
    write_refusal(work.address, Reason::deadline_passed);
    send_outcome(work, now);
    touch(*work.connection);
  }
  send_replies(now);
  if (!deadlines_.empty()) deadline_timer_.set(deadlines_.front().received + settings_.deadline);
}

void Exchange::touch(Connection& connection) {
  if (!std::exchange(connection.touched, true)) touched_.push_back(&connection);
}

void Exchange::send_replies(Moment now) {
  for (Connection* connection : touched_) {
    connection->touched = false;
    connection->advance(now);
  }
  touched_.clear();
}

void Exchange::send(Connection& connection, std::string_view request_header) {
  if (!connection.takes_output()) return;
  std::string& out = connection.output();
  const std::size_t start = begin_frame(settings_.framing, out, request_header);
  const std::size_t body = out.size();
  const auto encoded = encode(*profile_.dialect, services_.outgoing, out);
  if (!encoded || !finish_frame(settings_.framing, out, start)) [[unlikely]] {
    out.resize(start);
    ++monitor_.counters.dropped;
    return monitor_.error(fmt::format("cannot write a message to {}: {}", connection.peer(),
                                      encoded ? "it is too long" : encoded.error().text()));
  }
  ++monitor_.counters.sent;
  if (monitor_.is_watched()) {
    monitor_.show(
        {Way::out, connection.id(), connection.peer(), std::string_view(out).substr(body)});
  }
}

void Exchange::perform(Connection& connection, Session::Action action) {
  if (action == Session::Action::none) return;
  if (action == Session::Action::drop) return connection.close("the peer does not answer echoes");
  if (write_network_request(profile_, function_of(action), connection.session().stan(),
                            base::wall_clock(), services_.outgoing)) {
    send(connection, {});
  }
}

}  // namespace switching
