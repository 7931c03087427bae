#include "chain/rpc/replies.hpp"

#include "base/invariant.hpp"
#include "base/money.hpp"
#include "base/text.hpp"

namespace {

void read_as_everything(const chain::rpc::Json& result) {
  using namespace chain;
  if (const auto number = rpc::read_number(result)) {
    base::invariant(rpc::read_quantity(rpc::Json(rpc::write_quantity(*number))) == word_of(*number),
                    "a number reads back");
  }
  if (const auto word = rpc::read_quantity(result)) {
    base::invariant(parse_decimal(format_decimal(*word)) == *word, "a word reads back");
  }
  if (const auto data = rpc::read_data(result)) {
    base::invariant(parse_hex(format_hex(*data)) == *data, "data reads back");
  }
  if (const auto block = rpc::read_block(result)) {
    base::invariant(block->time >= base::Instant(), "a block's time does not wrap");
  }
  if (const auto receipt = rpc::read_receipt(result)) {
    base::invariant(receipt->cost_gwei >= 0 && receipt->cost_gwei <= base::max_amount,
                    "a cost does not wrap");
  }
  for (const rpc::Log& log : rpc::read_logs(result).value_or(std::vector<rpc::Log>())) {
    base::invariant(parse_address(format_address(log.emitter)) == log.emitter,
                    "an address reads back");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view body(reinterpret_cast<const char*>(data), size);
  for (const std::size_t count : {1U, 2U}) {
    const auto answers = chain::rpc::read_answers(body, count);
    if (!answers) continue;
    base::invariant(answers->size() == count, "each request has one answer");
    for (const chain::rpc::Answer& answer : *answers) {
      if (answer) {
        read_as_everything(*answer);
        continue;
      }
      const chain::rpc::Fault loud{answer.error().code, base::to_upper(answer.error().message)};
      base::invariant(classify_send(loud) == classify_send(answer.error()), "case does not matter");
    }
  }
  return 0;
}
