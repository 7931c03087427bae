#include "switch/exchange.hpp"

#include <fmt/core.h>

#include <cstring>

#include "switch/bank_message.hpp"
#include "switch/card_security.hpp"

namespace switching {
namespace {

using issuing::Reason;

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

Exchange::Exchange(const LinkSettings& settings, Services& services, Monitor& monitor,
                   std::function<Connection*()> find_connection)
    : settings_(settings),
      profile_(settings.profile),
      services_(services),
      monitor_(monitor),
      sender_(settings, services, monitor),
      deadline_timer_(services.reactor, [this] { on_deadline(); }),
      repeat_timer_(services.reactor,
                    [this] { services_.store.submit(std::exchange(waiting_repeats_, {})); }),
      find_connection_(std::move(find_connection)) {
  if (settings.bank && services.partner != nullptr) {
    Requester::Carrier& carrier = *this;
    requester_ = std::make_unique<Requester>(
        profile_, settings.bank->times, bank_legs(*services.partner, services.keys, *settings.bank),
        services, carrier);
  }
  pool_.push_back(std::make_unique<CardWork>(services_.tables));
}

void Exchange::enrol(issuing::SourceId source, tables::Step& step) {
  source_ = source;
  if (role_) role_->enrol(source, step);
}

void Exchange::start() {
  if (role_) role_->start();
}

template <class Work>
void Exchange::submit_period_work(const Arrival& arrival) {
  auto work = std::make_unique<Work>(services_.tables, source_, profile_, services_.incoming);
  if (role_) work->acquiring = services_.acquiring;
  submit(std::move(work), arrival);
}

void Exchange::on_frame(Connection& connection, const iso8583::Frame& frame, Moment now) {
  const Inbound inbound =
      read_inbound(profile_, frame.body, services_.incoming, card_, pool_.back()->request);
  const Arrival arrival{connection, frame, inbound, now};
  ++monitor_.counters.received[static_cast<std::size_t>(inbound.kind)];
  if (inbound.is_broken() || monitor_.is_watched()) observe(arrival);
  const bool takes_effect = inbound.intent != Intent::drop && inbound.intent != Intent::refuse;
  const MacSettings* const mac = takes_effect ? mac_demanded_of(inbound) : nullptr;
  if (mac != nullptr && !mac_of(*mac, arrival)) return refuse(arrival, Reason::mac_wrong);
  if (role_ && takes_effect && role_->take(arrival)) return;
  switch (inbound.intent) {
    case Intent::decide: return take_card_message(arrival);
    case Intent::transfer: return take_transfer(arrival);
    case Intent::delegate: return refuse(arrival, Reason::unsupported_message);
    case Intent::reconcile: return submit_period_work<TotalsWork>(arrival);
    case Intent::manage: return manage(arrival);
    case Intent::response: return take_response(arrival);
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

const MacSettings* Exchange::mac_demanded_of(const Inbound& inbound) const {
  if (!settings_.mac || inbound.kind == MessageKind::response) return nullptr;
  const bool is_exempt =
      inbound.kind == MessageKind::network && inbound.function != NetworkFunction::cutover &&
      (inbound.function != NetworkFunction::key_exchange || !settings_.mac->on_key_exchange);
  return is_exempt ? nullptr : &*settings_.mac;
}

std::optional<MacParts> Exchange::mac_of(const MacSettings& mac, const Arrival& arrival) {
  const auto parts = find_mac(mac, *profile_.dialect, services_.incoming, arrival.frame.body);
  if (parts) return parts;
  const bool is_answer = arrival.inbound.kind == MessageKind::response;
  monitor_.error(fmt::format("{} sent {} without a MAC", arrival.connection.peer(),
                             is_answer ? "an answer" : "a message"));
  return std::nullopt;
}

bool Exchange::demand_mac(const MacSettings& mac, const Arrival& arrival, LinkWork& work) {
  const std::optional<MacParts> parts = mac_of(mac, arrival);
  if (!parts) return false;
  work.has_mac = true;
  if (!work.device_task) work.device_task = std::make_shared<DeviceTask>();
  work.device_task->mac = {mac.scheme, std::string(parts->covered), parts->mac};
  return true;
}

void Exchange::take_card_message(const Arrival& arrival) {
  const bool is_request = issuing::is_request(card_kind(arrival.inbound.kind));
  if (is_request && !arrival.connection.session().takes_requests()) {
    return refuse(arrival, Reason::not_signed_on);
  }
  std::unique_ptr<CardWork> work = std::move(pool_.back());
  pool_.pop_back();
  if (pool_.empty()) pool_.push_back(std::make_unique<CardWork>(services_.tables));
  if (pool_.size() > 1) pool_[pool_.size() - 2]->warm();

  work->request.card = card_.pan ? services_.hasher.of_pan(*card_.pan)
                                 : services_.hasher.of_processor_id(card_.processor_id.view());
  work->request.token = card_.token ? services_.hasher.of_pan(*card_.token) : hsm::Fingerprint{};
  work->request.source = source_;
  if (settings_.mac || issuing::has_evidence(work->request)) {
    auto examination =
        std::make_shared<Examination>(services_.keys, std::exchange(card_.evidence, {}));
    examination->answer = chip_answer(profile_, Reason::approved);
    work->device_task = std::move(examination);
  }
  work->lane = lane_of(work->request.card);
  work->claim.store(CardWork::Claim::open, std::memory_order_relaxed);
  if (is_request) deadlines_.push_back(*work);
  submit(std::move(work), arrival);
}

void Exchange::manage(const Arrival& arrival) {
  Connection& connection = arrival.connection;
  const NetworkFunction function = arrival.inbound.function;
  if (function == NetworkFunction::cutover) return submit_period_work<CutoverWork>(arrival);
  if (function == NetworkFunction::key_exchange) return take_key_change(arrival);
  if (function == NetworkFunction::sign_on) {
    connection.session().peer_signed_on();
    monitor_.event(connection.peer() + " signed on");
  } else if (function == NetworkFunction::sign_off) {
    connection.session().peer_signed_off();
    monitor_.event(connection.peer() + " signed off");
  }
  reply_at_once(arrival, profile_.response_codes.network_accepted.view());
}

void Exchange::take_key_change(const Arrival& arrival) {
  if (!settings_.key_exchange) return refuse(arrival, Reason::unsupported_message);
  if (!arrival.connection.session().takes_requests()) return refuse(arrival, Reason::not_signed_on);
  auto change = read_key_change(*settings_.key_exchange, profile_,
                                settings_.mac ? &*settings_.mac : nullptr, services_.incoming);
  if (!change) {
    monitor_.error(fmt::format("{} sent a broken key exchange: field {}: {}",
                               arrival.connection.peer(), change.error().field,
                               change.error().cause));
    return refuse(arrival, Reason::format_error);
  }
  submit(
      std::make_unique<KeyChangeWork>(services_.tables, services_.key_tables, *std::move(change)),
      arrival);
}

void Exchange::take_response(const Arrival& arrival) {
  const iso8583::Message& response = services_.incoming;
  if (requester_ && response.mti()[1] != '8') return take_answer(arrival);
  Connection& connection = arrival.connection;
  const bool accepted = accepts_network_request(profile_, response);
  const bool ours = response.mti()[1] == '8' &&
                    connection.session().responded(read_name(profile_, response).stan, accepted);
  if (!ours) ++monitor_.counters.dropped;
  if (ours && !accepted) monitor_.error(connection.peer() + " refused our sign-on or echo");
}

void Exchange::adopt(LinkWork& work) {
  work.keeps_client = services_.client;
  work.client = services_.client.get();
  work.device_queue = services_.device_queue;
  work.exchange = this;
}

void Exchange::begin_work(LinkWork& work, Connection& connection) {
  if (!work.keeps_client) adopt(work);
  work.connection = &connection;
  connection.begin_work();
  ++in_flight_;
}

void Exchange::submit(std::unique_ptr<LinkWork> work, const Arrival& arrival) {
  begin_work(*work, arrival.connection);
  work->received = arrival.now;
  work->address.keep(profile_, arrival.inbound.kind, services_.incoming, arrival.frame.header);
  if (const MacSettings* mac = mac_demanded_of(arrival.inbound))
    work->has_mac = demand_mac(*mac, arrival, *work);
  batch_.push_back(std::move(work));
  if (batch_.size() >= max_batch) on_frames_done();
}

void Exchange::on_frames_done() {
  if (!for_device_.empty()) services_.device_queue->take_for_reply(std::exchange(for_device_, {}));
  if (batch_.empty()) return;
  const std::size_t size = batch_.size();
  services_.store.submit(std::exchange(batch_, {}));
  batch_.reserve(size);
  if (!deadlines_.empty()) deadline_timer_.set(deadlines_.front().received + settings_.deadline);
}

void Exchange::reply_at_once(const Arrival& arrival, std::string_view code) {
  address_.keep(profile_, arrival.inbound.kind, services_.incoming, arrival.frame.header);
  write_reply(address_, code, services_.outgoing);
  send(arrival.connection, arrival.frame.header, mac_demanded_of(arrival.inbound), 0);
}

void Exchange::refuse(const Arrival& arrival, Reason reason) {
  monitor_.count(reason);
  const bool reversal = issuing::is_reversal(card_kind(arrival.inbound.kind));
  reply_at_once(arrival, profile_.response_codes.of(reason, reversal));
}

void Exchange::refuse(const Arrival& arrival, BadField bad) {
  ++monitor_.counters.decode_errors;
  monitor_.error(fmt::format("{} sent a broken message: field {}: {}", arrival.connection.peer(),
                             bad.field, bad.cause));
  refuse(arrival, Reason::format_error);
}

bool Exchange::is_up() { return find_connection_() != nullptr; }

void Exchange::send_own() {
  Connection* const connection = find_connection_();
  if (connection == nullptr) return;
  send(*connection, {}, mac_if(true), 0);
  touch(*connection);
}

void Exchange::perform(Connection& connection, Session::Action action) {
  if (action == Session::Action::none) return;
  if (action == Session::Action::drop) return connection.close("the peer does not answer echoes");
  if (write_network_request(profile_, function_of(action), connection.session().stan(),
                            base::wall_clock(), services_.outgoing)) {
    sender_.send(connection, {});
  }
}

}  // namespace switching
