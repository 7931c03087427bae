#pragma once

#include "acquiring/payee.hpp"

// What another institution's messages do, whose customer pays by a code or for an invoice.
namespace acquiring {

struct PayersMessage {
  enum class Type : std::uint8_t { inquiry, payment, advice, reversal, status_inquiry };

  Type type{};
  issuing::SourceId link;
  issuing::MessageName name;  ///< Of the payment that it is, or is about.
  Address address;
  base::Money amount;
  base::InlineString<12> reference;
};

struct PayersAnswer {
  Reason reason{};
  bool is_repeat = false;
  issuing::ApprovalCode approval_code;
  std::optional<onboarding::Sticker> payee;  ///< For an inquiry, as is the next.
  std::optional<base::Date> due;
  base::Money amount;  ///< What is asked for, or what was paid.
};

[[nodiscard]] PayersAnswer answer_payer(Tables& tables, const hsm::PersonKeys& persons,
                                        const PayersMessage& message, tables::Step& step);

}  // namespace acquiring
