#include "chain/evm/transaction.hpp"

#include <algorithm>

#include "chain/evm/rlp.hpp"

namespace chain {
namespace {

constexpr char eip1559_type = 2;

std::string unsigned_fields(const EvmTransaction& sent) {
  return rlp::number(sent.chain_id) + rlp::number(sent.nonce) + rlp::number(sent.tip_wei) +
         rlp::number(sent.max_fee_wei) + rlp::number(sent.gas) +
         rlp::bytes(sent.to ? bytes_of(*sent.to) : "") + rlp::number(sent.value) +
         rlp::bytes(sent.data) + rlp::list("");
}

/// What does not fit is lost, and so the transaction does not write back the same.
Word widened(std::string_view bytes) {
  Word word{};
  if (bytes.size() <= word.size()) std::ranges::copy_backward(bytes, word.end());
  return word;
}

}  // namespace

std::string EvmTransaction::unsigned_bytes() const {
  return eip1559_type + rlp::list(unsigned_fields(*this));
}

std::string EvmTransaction::signed_bytes(const Signature& signature) const {
  return eip1559_type + rlp::list(unsigned_fields(*this) + rlp::number(signature.parity) +
                                  rlp::number(signature.r) + rlp::number(signature.s));
}

std::optional<EvmTransaction> read_transaction(std::string_view bytes) {
  const auto outer = bytes.empty() ? std::nullopt : rlp::split(bytes.substr(1));
  const auto found = outer && outer->size() == 1 ? rlp::split(outer->front()) : std::nullopt;
  if (!found || found->size() != 12) return std::nullopt;
  const std::vector<std::string_view>& fields = *found;
  const auto number = [&](std::size_t i) { return number_of(widened(fields[i])).value_or(0); };
  EvmTransaction read{number(0),          number(1),
                      number(2),          number(3),
                      number(4),          from_bytes<Address>(fields[5]),
                      widened(fields[6]), std::string(fields[7])};
  const Signature signature{widened(fields[10]), widened(fields[11]),
                            static_cast<std::uint8_t>(number(9))};
  if (read.signed_bytes(signature) != bytes) return std::nullopt;
  return read;
}

}  // namespace chain
