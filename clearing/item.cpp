#include "clearing/item.hpp"

#include "base/names.hpp"

namespace clearing {

std::string_view name_of(Network network) {
  return base::name_among({"none", "mastercard", "visa", "processor"}, network);
}

std::string_view name_of(Kind kind) {
  return base::name_among(
      {"none", "presentment", "chargeback", "second_presentment", "fee", "position", "other"},
      kind);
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
