#include "admin-api/chain/evm_json.hpp"

namespace admin_api {
namespace {

constexpr std::size_t max_evm_value_bytes = 200;

template <class Value>
Value value_or_fault(const Field& field, const base::Result<Value>& parsed) {
  if (field && !parsed) field.refuse(parsed.error().message, "INVALID_FORMAT");
  return parsed.value_or(Value{});
}

/// Many JSON libraries round a large number, so it can also come as text.
chain::Word read_uint256(const Field& field) {
  if (field.is_text()) {
    return value_or_fault(field, chain::parse_decimal(field.text(max_evm_value_bytes)));
  }
  return chain::word_of(static_cast<std::uint64_t>(field.integer(0, INT64_MAX)));
}

std::uint64_t read_uint_up_to(const Field& field, std::uint64_t most) {
  const auto number = chain::number_of(read_uint256(field));
  if (number && *number <= most) return *number;
  field.refuse("must be at most " + std::to_string(most));
  return 0;
}

}  // namespace

chain::Address read_evm_address(const Field& field) {
  return value_or_fault(field, chain::parse_address(field.text(max_evm_value_bytes)));
}

chain::Signature read_evm_signature(const Field& field) {
  return value_or_fault(
      field, chain::parse_hex(field.text(max_evm_value_bytes)).and_then(chain::read_signature));
}

chain::SafeTransaction read_safe_transaction(const Field& body) {
  const Field data = body.optional("data");
  return {.to = read_evm_address(body.required("to")),
          .value = read_uint256(body.optional("value")),
          .data = value_or_fault(data, chain::parse_hex(data.text(2 + 2 * max_calldata_bytes))),
          .operation = static_cast<std::uint8_t>(read_uint_up_to(body.optional("operation"), 1)),
          .safe_tx_gas = read_uint256(body.optional("safe_tx_gas")),
          .base_gas = read_uint256(body.optional("base_gas")),
          .gas_price = read_uint256(body.optional("gas_price")),
          .gas_token = read_evm_address(body.optional("gas_token")),
          .refund_receiver = read_evm_address(body.optional("refund_receiver")),
          .nonce = read_uint_up_to(body.required("nonce"), INT64_MAX)};
}

Json evm_json(const chain::Address& address) {
  return address == chain::Address{} ? Json() : Json(chain::format_address(address));
}

Json evm_json(const chain::Word& word) {
  return word == chain::Word{} ? Json() : Json(chain::format_word(word));
}

JsonObject cosigned_json(const chain::Word& hash, const chain::OwnerSignature& holder,
                         const chain::OwnerSignature& cosigner) {
  return {{"safe_tx_hash", chain::format_word(hash)},
          {"signature", chain::format_hex(cosigner.signature.bytes())},
          {"signatures", chain::format_hex(chain::join_signatures({holder, cosigner}))}};
}

}  // namespace admin_api
