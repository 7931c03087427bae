#include "chain/evm/abi.hpp"

#include "chain/evm/keccak.hpp"

namespace chain::abi {

Selector selector(std::string_view signature) {
  const Word hash = keccak256(signature);
  return {hash[0], hash[1], hash[2], hash[3]};
}

Value Value::bytes(std::string_view content) {
  std::string tail(bytes_of(word_of(content.size())));
  tail += content;
  tail.append((sizeof(Word) - content.size() % sizeof(Word)) % sizeof(Word), '\0');
  return Value(std::move(tail));
}

Value Value::array(const std::vector<Value>& items) {
  return Value(std::string(bytes_of(word_of(items.size()))) + encode(items));
}

std::string encode(const std::vector<Value>& values) {
  std::string head;
  std::string tail;
  for (const Value& value : values) {
    if (value.is_dynamic_) head += bytes_of(word_of(values.size() * sizeof(Word) + tail.size()));
    (value.is_dynamic_ ? tail : head) += value.encoded_;
  }
  return head + tail;
}

std::string call(std::string_view signature, const std::vector<Value>& arguments) {
  return std::string(bytes_of(selector(signature))) + encode(arguments);
}

std::optional<Word> word_at(std::string_view data, std::size_t index) {
  if (index >= data.size() / sizeof(Word)) return std::nullopt;
  return from_bytes<Word>(data.substr(index * sizeof(Word), sizeof(Word)));
}

}  // namespace chain::abi
