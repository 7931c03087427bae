#pragma once

#include <span>
#include <vector>

#include "chain/evm/word.hpp"

// Solidity's ABI, as far as our contracts and a Safe need it. Pure.
namespace chain::abi {

using Selector = std::array<char, 4>;

/// Of a function or an error, such as "transfer(address,uint256)". An event's topic is the whole
/// keccak256.
[[nodiscard]] Selector selector(std::string_view signature);

/// One argument, encoded. A Word, an Address or an unsigned number converts to it.
class Value {
 public:
  Value(const Word& word) : encoded_(bytes_of(word)) {}
  Value(const Address& address) : Value(word_of(address)) {}
  Value(std::uint64_t number) : Value(word_of(number)) {}

  /// `bytes` or `string`.
  [[nodiscard]] static Value bytes(std::string_view content);
  /// `T[]`.
  [[nodiscard]] static Value array(const std::vector<Value>& items);

 private:
  friend std::string encode(const std::vector<Value>& values);
  explicit Value(std::string tail) : encoded_(std::move(tail)), is_dynamic_(true) {}

  std::string encoded_;
  bool is_dynamic_ = false;
};

/// As `abi.encode`.
[[nodiscard]] std::string encode(const std::vector<Value>& values);
/// Calldata: the selector, and then the arguments.
[[nodiscard]] std::string call(std::string_view signature,
                               const std::vector<Value>& arguments = {});

/// The word with this index, counted from 0, in a call's result or a log's data.
[[nodiscard]] std::optional<Word> word_at(std::string_view data, std::size_t index);

}  // namespace chain::abi
