#pragma once

#include "acquiring/tables.hpp"
#include "issuing/bin_range.hpp"
#include "issuing/decide.hpp"

// What a terminal's card messages do. docs/terminals.md has the rules.
namespace acquiring {

/// Where a card that is not ours would go.
struct Way {
  issuing::SourceId link;
  Reason refusal{};
  hsm::Sealed pan;
};

/// One whose MAC is right. Of `request.message`, only what a terminal may say is read.
struct TerminalMessage {
  Action action{};
  bool is_marked_repeat = false;
  std::uint64_t time = 0;  ///< MMDDhhmmss: its local time if it gives one, which a repeat keeps.
  std::int64_t tip = 0;
  issuing::Request request;
  issuing::BinPlace place;
  Way way;

  /// Whether it asks the card's issuer.
  [[nodiscard]] bool is_request() const { return action <= Action::refund; }
};

struct Outcome {
  enum class Next : std::uint8_t {
    answer,
    wait,     ///< Decide the message again a little later.
    forward,  ///< Send `outgoing`, and then `conclude` the payment.
    refer,    ///< Ask `question`, and then `resume` with the ruling.
  };

  Reason reason{};
  Next next{};
  PaymentId payment;
  issuing::ApprovalCode approval_code;
  IssuersCode issuers_code;  ///< Of a decline.
  bool is_repeat = false;
  Outgoing outgoing;
  std::shared_ptr<const issuing::Question> question;
};

/// Whether we issued the card, or would have.
[[nodiscard]] bool is_ours(const Tables& tables, const TerminalMessage& message);

[[nodiscard]] Outcome decide(Tables& tables, const Terminal& terminal,
                             const TerminalMessage& message, tables::Step& step);
[[nodiscard]] Outcome resume(Tables& tables, PaymentId payment, const TerminalMessage& message,
                             tables::Step& step);

}  // namespace acquiring
