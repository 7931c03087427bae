#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "switch/mac.hpp"
#include "switch/profile.hpp"

// The tables that give a link a part in getting our merchants paid. Each reader leaves any fault
// for its section's `check`.
namespace switching {

struct TerminalSettings {
  MacSettings mac;  ///< Without a key: each terminal has its own.
  std::optional<iso8583::FieldPath> ksn;
  hsm::KeyForm key_form = hsm::KeyForm::ecb;
};

/// The institution at a link's other end.
struct CounterpartySettings {
  std::string institution;
  bool closes_day = true;
};

struct IssuerSettings : CounterpartySettings {
  static constexpr std::size_t max_prefix_digits = 11;

  std::string acquirer_id;
  std::vector<std::string> prefixes;  ///< An empty one takes any card.
  std::string fallback;
  std::chrono::milliseconds answer_time{20'000};
  std::chrono::milliseconds repeat_interval{10'000};
};

[[nodiscard]] TerminalSettings read_terminal_settings(const base::Section& section,
                                                      Profile& profile);
[[nodiscard]] IssuerSettings read_issuer_settings(const base::Section& section, Profile& profile);
[[nodiscard]] CounterpartySettings read_payer_settings(const base::Section& section,
                                                       Profile& profile);

}  // namespace switching
