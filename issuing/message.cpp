#include "issuing/message.hpp"

namespace issuing {

std::string_view name_of(Kind kind) {
  switch (kind) {
    case Kind::authorization: return "authorization";
    case Kind::authorization_advice: return "authorization_advice";
    case Kind::financial: return "financial";
    case Kind::financial_advice: return "financial_advice";
    case Kind::reversal: return "reversal";
    case Kind::reversal_advice: return "reversal_advice";
    case Kind::none: break;
  }
  return "none";
}

std::string_view name_of(Operation operation) {
  switch (operation) {
    case Operation::purchase: return "purchase";
    case Operation::cash: return "cash";
    case Operation::cashback: return "cashback";
    case Operation::quasi_cash: return "quasi_cash";
    case Operation::funding: return "funding";
    case Operation::refund: return "refund";
    case Operation::deposit: return "deposit";
    case Operation::balance_inquiry: return "balance_inquiry";
    case Operation::unknown: break;
  }
  return "unknown";
}

std::string_view name_of(EntryMode mode) {
  switch (mode) {
    case EntryMode::manual: return "manual";
    case EntryMode::stripe: return "stripe";
    case EntryMode::chip: return "chip";
    case EntryMode::contactless: return "contactless";
    case EntryMode::fallback: return "fallback";
    case EntryMode::ecommerce: return "ecommerce";
    case EntryMode::on_file: return "on_file";
    case EntryMode::unknown: break;
  }
  return "unknown";
}

}  // namespace issuing
