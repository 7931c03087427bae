#pragma once

#include <deque>
#include <unordered_map>

#include "switch/acquirer/role_parts.hpp"
#include "switch/acquirer/terminal_work.hpp"

namespace switching {

/// Asks an issuer about its cards, and repeats what we have stored for it until it acknowledges.
class IssuerRole final : public Role {
 public:
  IssuerRole(const RoleParts& parts, const IssuerSettings& issuer);

  void enrol(issuing::SourceId source, tables::Step& step) override;
  void start() override { look_timer_.set(std::chrono::steady_clock::now()); }
  [[nodiscard]] bool take(const Arrival& arrival) override;
  void complete(std::unique_ptr<LinkWork> work, Moment now) override;

  /// This link if it can take a request now, else its fallback if that can, else null.
  [[nodiscard]] IssuerRole* or_fallback();
  /// The work goes back to the store with an answer, whatever happens.
  void forward(std::unique_ptr<PaymentWork> work, Moment now);

  void set_fallback(IssuerRole& fallback) { fallback_ = &fallback; }
  [[nodiscard]] const std::string& name() const { return link_.settings.name; }
  [[nodiscard]] const IssuerSettings& settings() const { return issuer_; }
  [[nodiscard]] const Profile& profile() const { return link_.profile(); }
  [[nodiscard]] issuing::SourceId source() const { return source_; }

 private:
  struct Awaited {
    std::unique_ptr<PaymentWork> work;
    Moment due;
  };

  struct SentAdvice {
    acquiring::Advice::Key key;
    acquiring::Topic topic{};
    char message_class = 0;
    Moment due;  ///< For its next copy.

    [[nodiscard]] bool is_answered_by(const Profile& profile, const iso8583::Message& reply) const;
  };

  [[nodiscard]] bool is_available();
  [[nodiscard]] std::string reference_in(const iso8583::Message& late_reply,
                                         std::uint32_t stan) const;
  void take_answer(std::unique_ptr<PaymentWork> work, const Arrival& arrival);
  void take_acknowledgement(const SentAdvice& advice, const Arrival& arrival);
  void commit_reply(store::Decide apply, const Arrival& arrival);
  void conclude(std::unique_ptr<PaymentWork> work, issuing::Reason reason);
  void give_up_overdue();
  void look();
  void send_advices(const std::vector<acquiring::Advice>& ready, Moment now);
  void send_advice(const acquiring::Advice& advice, bool is_repeat);

  RoleParts link_;
  const IssuerSettings& issuer_;
  issuing::SourceId source_;
  IssuerRole* fallback_ = nullptr;
  std::unordered_map<std::uint32_t, Awaited> awaited_;  ///< By trace number, as is the next.
  std::unordered_map<std::uint32_t, SentAdvice> sent_;
  std::deque<std::pair<std::uint32_t, acquiring::PaymentId>> given_up_;  ///< The latest.
  Timer answer_timer_;
  Timer look_timer_;
  bool is_looking_ = false;
};

}  // namespace switching
