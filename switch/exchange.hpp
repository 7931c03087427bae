#pragma once

#include <boost/intrusive/list.hpp>
#include <memory>
#include <vector>

#include "switch/inbound.hpp"
#include "switch/requester.hpp"
#include "switch/role.hpp"
#include "switch/sender.hpp"

namespace switching {

/// One link's messages, from a frame through the store to the reply. For the network thread.
/// exchange.cpp takes them in, and exchange_replies.cpp answers them. exchange_transfers.cpp has
/// what only a bank link does.
class Exchange final : public Connection::Receiver, Requester::Carrier {
 public:
  /// The references must outlive it. `find_connection` gives one that takes our requests, or null.
  Exchange(const LinkSettings& settings, Services& services, Monitor& monitor,
           std::function<Connection*()> find_connection);

  /// Call these in this order, before the first frame. `enrol` runs on the writer.
  void set_role(std::unique_ptr<Role> role) { role_ = std::move(role); }
  void enrol(issuing::SourceId source, tables::Step& step);
  void start();

  void on_frame(Connection& connection, const iso8583::Frame& frame, Moment now) override;
  void on_frames_done() override;
  [[nodiscard]] bool has_room() const override { return in_flight_ < settings_.limits.in_flight; }

  /// Queues the reply to work that has come back, or sends it on if it needs more. Call
  /// `send_replies` after the last.
  void complete(std::unique_ptr<LinkWork> work, Moment now);
  void send_replies(Moment now);

  /// Queues the message that a session asked for, or closes its connection.
  void perform(Connection& connection, Session::Action action);
  /// Lets go of the work that is elsewhere.
  void abandon() { deadlines_.clear(); }

  [[nodiscard]] std::size_t in_flight() const { return in_flight_; }
  /// Null unless the link sends requests of its own.
  [[nodiscard]] Requester* requester() { return requester_.get(); }

  // The rest is for its role too. What they queue goes at the next `on_frames_done` or
  // `send_replies`.

  void refuse(const Arrival& arrival, issuing::Reason reason);
  void refuse(const Arrival& arrival, BadField bad);
  /// Has the message's MAC checked before the work takes effect. False if it has none.
  [[nodiscard]] bool demand_mac(const MacSettings& mac, const Arrival& arrival, LinkWork& work);
  /// For work that ends with a reply to this message.
  void submit(std::unique_ptr<LinkWork> work, const Arrival& arrival);
  /// Work comes back to the exchange that adopted it, and may keep a connection from going.
  void adopt(LinkWork& work);
  void begin_work(LinkWork& work, Connection& connection);
  void resubmit(std::unique_ptr<LinkWork> work) { batch_.push_back(std::move(work)); }
  /// For work that is decided, but whose reply needs the HSM.
  void return_to_device(std::unique_ptr<LinkWork> work) { for_device_.push_back(std::move(work)); }
  /// Resubmits the work once the ruling, which is a part of it, has been given.
  void ask_program(const issuing::Question& question, issuing::ProgramRuling& ruling,
                   std::unique_ptr<LinkWork> work, Moment now);

  void write_refusal(const ReturnAddress& address, issuing::Reason reason);
  /// False if the work was decided.
  [[nodiscard]] bool write_any_refusal(const LinkWork& work);
  /// Both send `Services::outgoing` as the work's reply, and end it. `mac` may be null.
  void answer(std::unique_ptr<LinkWork> work, Moment now);
  void answer(std::unique_ptr<LinkWork> work, const MacSettings* mac,
              hsm::VersionNumber mac_version, Moment now);
  void end_work(std::unique_ptr<LinkWork> work);

  [[nodiscard]] bool is_up() override;
  /// Sends `Services::outgoing` as a message of our own, if the link is up.
  void send_own();

 private:
  using Deadlines = boost::intrusive::list<
      CardWork, boost::intrusive::member_hook<CardWork, boost::intrusive::list_member_hook<>,
                                              &CardWork::deadline_hook>>;

  void observe(const Arrival& arrival);
  [[nodiscard]] const MacSettings* mac_demanded_of(const Inbound& inbound) const;
  [[nodiscard]] std::optional<MacParts> mac_of(const MacSettings& mac, const Arrival& arrival);
  void take_card_message(const Arrival& arrival);
  void manage(const Arrival& arrival);
  void take_key_change(const Arrival& arrival);
  void take_response(const Arrival& arrival);
  template <class Work>
  void submit_period_work(const Arrival& arrival);
  void reply_at_once(const Arrival& arrival, std::string_view code);

  void take_transfer(const Arrival& arrival);
  void take_answer(const Arrival& arrival);
  void complete_request(std::unique_ptr<LinkWork> work, Moment now);
  void transmit(const Draft& draft) override;
  void commit(std::unique_ptr<RequestWork> work) override;

  void refer(std::unique_ptr<CardWork> work, Moment now);
  [[nodiscard]] bool must_answer_chip_again(CardWork& work) const;
  void write_outcome(const LinkWork& work);
  void write_card_outcome(const CardWork& work);
  void write_key_outcome(const KeyChangeWork& work);
  [[nodiscard]] const MacSettings* mac_if(bool is_wanted) const {
    return is_wanted && settings_.mac ? &*settings_.mac : nullptr;
  }
  void send_outcome(const LinkWork& work, const MacSettings* mac, hsm::VersionNumber mac_version,
                    Moment now);
  void send(Connection& connection, std::string_view request_header, const MacSettings* mac,
            hsm::VersionNumber mac_version);
  void touch(Connection& connection);
  void on_deadline();

  const LinkSettings& settings_;
  const Profile& profile_;
  Services& services_;
  Monitor& monitor_;
  Sender sender_;
  issuing::SourceId source_;
  std::size_t in_flight_ = 0;
  /// Never empty. The last is the one that the next message is read into.
  std::vector<std::unique_ptr<CardWork>> pool_;
  CardData card_;
  ReturnAddress address_;  ///< Of a message that is answered at once.
  store::Works batch_;
  store::Works for_device_;  ///< Decided, but their replies need the HSM.
  std::vector<Connection*> touched_;
  /// Unanswered requests. All have the same time to live, so the oldest is first.
  Deadlines deadlines_;
  Timer deadline_timer_;
  store::Works waiting_repeats_;  ///< Their first copies are with a program.
  Timer repeat_timer_;
  std::function<Connection*()> find_connection_;
  std::unique_ptr<Requester> requester_;
  std::unique_ptr<Role> role_;
};

}  // namespace switching
