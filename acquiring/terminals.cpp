#include "acquiring/terminals.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace acquiring {
namespace {

constexpr std::size_t tdes_ksn_bytes = 10;
constexpr std::size_t aes_ksn_bytes = 12;

base::InlineString<12> without_counter(std::string_view ksn) {
  std::string serial(ksn);
  const std::size_t counter_bytes = serial.size() == aes_ksn_bytes ? 4 : 2;
  std::fill_n(serial.rbegin(), counter_bytes, '\0');
  if (serial.size() == tdes_ksn_bytes) serial[7] = static_cast<char>(serial[7] & 0xE0);
  return std::string_view(serial);
}

base::Result<> take_keys(Tables& tables, Terminal& terminal, TerminalKeys keys,
                         tables::Step& step) {
  using base::ErrorCode;
  const hsm::Key* key = tables.onboarding.keys.keys.find(keys.base_key);
  if (key == nullptr || key->usage != hsm::KeyUsage::bdk || key->current() == nullptr) {
    return base::fail(ErrorCode::invalid_value, "base_key",
                      "there is no bdk key of this name in use");
  }
  keys.version = key->current()->number;
  if (keys.keying == Keying::dukpt) {
    const std::size_t size =
        key->current()->key.algorithm == hsm::Algorithm::aes ? aes_ksn_bytes : tdes_ksn_bytes;
    if (keys.serial.view().size() != size) {
      return base::fail(ErrorCode::invalid_value, "ksn",
                        fmt::format("must be {} hex digits, for this base key", 2 * size));
    }
    keys.serial = without_counter(keys.serial.view());
  }
  const TerminalName* taken = tables.terminal_names.find({true, keys.serial});
  if (taken != nullptr && taken->terminal != terminal.id) {
    return base::fail(ErrorCode::conflict, "ksn", "another terminal has had it");
  }
  if (taken != nullptr && keys.base_key == terminal.keys.base_key &&
      keys.version == terminal.keys.version) {
    return base::fail(ErrorCode::conflict, "ksn",
                      "the terminal has had it, so its old keys would work");
  }
  terminal.keys = keys;
  step.put(tables.terminal_names, TerminalName{{true, keys.serial}, terminal.id});
  step.put(tables.terminals, terminal);
  return {};
}

TerminalCode free_code(const Tables& tables, TerminalId id) {
  constexpr std::uint64_t first = 10'000'000;
  for (std::uint64_t number = id.number;; ++number) {
    const TerminalCode code{std::string_view(std::to_string(first + number % (9 * first)))};
    if (find_terminal(tables, code) == nullptr) return code;
  }
}

}  // namespace

base::Result<Terminal> add_terminal(Tables& tables, const hsm::PersonKeys& persons,
                                    const Merchant& merchant, Terminal terminal,
                                    tables::Step& step) {
  if (!is_trading(tables, merchant.customer())) {
    return base::fail(base::ErrorCode::conflict, "account_id", "the merchant is not active");
  }
  terminal.id = step.next_id(tables.terminals);
  terminal.tenant = merchant.tenant;
  terminal.customer = merchant.customer();
  terminal.created = step.now();

  Acceptor& acceptor = terminal.acceptor;
  if (acceptor.terminal.empty()) acceptor.terminal = free_code(tables, terminal.id);
  if (find_terminal(tables, acceptor.terminal) != nullptr) {
    return base::fail(base::ErrorCode::conflict, "code", "another terminal has it");
  }
  // It is stored in the clear, here and at each card's issuer.
  const onboarding::Sticker shop = sticker_of(tables, persons, merchant, step, false);
  const auto fit = [&]<std::size_t N>(base::InlineString<N>& place, std::string_view text) {
    place = std::string_view(onboarding::fit_for_code(text, N, shop.biller_code));
  };
  fit(acceptor.merchant, shop.biller_code);
  fit(acceptor.city, shop.city);
  if (acceptor.name.empty()) fit(acceptor.name, shop.name);
  acceptor.category = static_cast<std::uint16_t>(base::parse_digits(shop.mcc).value_or(0));

  step.put(tables.terminal_names, TerminalName{{false, acceptor.terminal.view()}, terminal.id});
  step.put(tables.activity, TerminalActivity{.id = terminal.id, .session = 1});
  step.put(tables.lists, listed(List::terminals, terminal.customer, terminal.id));
  return rekey_terminal(tables, terminal, terminal.keys, step);
}

base::Result<Terminal> rekey_terminal(Tables& tables, Terminal terminal, TerminalKeys keys,
                                      tables::Step& step) {
  return take_keys(tables, terminal, keys, step).map([&] { return terminal; });
}

const Terminal* find_terminal(const Tables& tables, TerminalCode code) {
  const TerminalName* name = tables.terminal_names.find({false, code.view()});
  return name != nullptr ? &tables.terminals.at(name->terminal) : nullptr;
}

std::optional<hsm::Derivation> derivation_for(const Tables& tables, const Terminal& terminal,
                                              std::string_view ksn) {
  const TerminalKeys& keys = terminal.keys;
  if (keys.keying == Keying::session_keys) {
    return hsm::Derivation{keys.version, keys.serial, tables.activity.at(terminal.id).session};
  }
  if (ksn.size() != keys.serial.view().size() || without_counter(ksn) != keys.serial)
    return std::nullopt;
  return hsm::Derivation{keys.version, ksn};
}

hsm::Derivation next_session(const Tables& tables, const Terminal& terminal) {
  return {terminal.keys.version, terminal.keys.serial, tables.activity.at(terminal.id).session + 1};
}

hsm::Derivation first_derivation(const TerminalKeys& keys) {
  return {keys.version, keys.serial, keys.keying == Keying::session_keys ? 1U : 0U};
}

void note_session(Tables& tables, TerminalId id, std::uint32_t session, tables::Step& step) {
  if (session <= tables.activity.at(id).session) return;
  TerminalActivity activity = tables.activity.at(id);
  activity.session = session;
  step.put(tables.activity, activity);
}

}  // namespace acquiring
