#include "clearing/item.hpp"

namespace clearing {

std::string_view name_of(Network network) {
  constexpr std::string_view names[] = {"none", "mastercard", "visa", "processor"};
  const auto number = static_cast<std::size_t>(network);
  return number < std::size(names) ? names[number] : "unknown";
}

std::string_view name_of(Kind kind) {
  constexpr std::string_view names[] = {"none", "presentment", "chargeback", "second_presentment",
                                        "fee",  "position",    "other"};
  const auto number = static_cast<std::size_t>(kind);
  return number < std::size(names) ? names[number] : "unknown";
}

std::optional<Network> parse_network(std::string_view name) {
  for (const Network network : {Network::mastercard, Network::visa, Network::processor}) {
    if (name_of(network) == name) return network;
  }
  return std::nullopt;
}

void Item::complete() {
  presentment.sale.billing = facts.billing;
  presentment.sale.operation = facts.operation;
  presentment.mark.arn = issuing::hash_of_arn(facts.arn.view());
  presentment.part = facts.part;
  presentment.is_reversal = facts.is_reversal;
}

}  // namespace clearing
