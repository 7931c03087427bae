#include "chain/funding/cosigning.hpp"

#include "chain/evm/abi.hpp"
#include "chain/funding/tables.hpp"

// Only what is on this short list is signed. The token would honour an allowance, a permit or a
// delegate call later, with no cosigner.
namespace chain {
namespace {

using base::ErrorCode;

constexpr std::size_t selector_bytes = 4;

auto never_signed(std::string field, std::string why) {
  return base::fail(ErrorCode::invalid_value, std::move(field), std::move(why));
}

/// The arguments, if the data is exactly that call and its first is an address with no stray bits.
std::optional<std::vector<Word>> arguments_of(std::string_view data, std::string_view signature) {
  const auto count = static_cast<std::size_t>(std::ranges::count(signature, ',')) + 1;
  if (data.size() != selector_bytes + count * sizeof(Word) ||
      !data.starts_with(bytes_of(abi::selector(signature)))) {
    return std::nullopt;
  }
  std::vector<Word> words;
  words.reserve(count);
  for (std::size_t at = 0; at < count; ++at) {
    words.push_back(abi::word_at(data.substr(selector_bytes), at).value_or(Word{}));
  }
  return address_in(words.front()) ? std::optional(words) : std::nullopt;
}

/// A Safe can pay its sender in any token, and can use its nonce on a call that fails.
base::Result<> check_envelope(const SafeTransaction& transaction) {
  if (transaction.operation != 0) return never_signed("operation", "must be 0, a plain call");
  for (const auto& [field, value] : {std::pair{"safe_tx_gas", transaction.safe_tx_gas},
                                     {"base_gas", transaction.base_gas},
                                     {"gas_price", transaction.gas_price},
                                     {"gas_token", word_of(transaction.gas_token)},
                                     {"refund_receiver", word_of(transaction.refund_receiver)}}) {
    if (value != Word{}) return never_signed(field, "must be zero");
  }
  if (transaction.data.empty() || transaction.value == Word{}) return {};
  return never_signed("value", "must be zero in a call with data");
}

/// How much USDC a call to any contract but the Safe and the module moves.
base::Result<std::int64_t> outflow_of(const SafeTransaction& transaction, const Address& token) {
  const std::string_view data = transaction.data;
  const bool is_usdc = transaction.to == token;
  if (data.empty() && !is_usdc) return 0;
  if (const auto transfer = arguments_of(data, "transfer(address,uint256)")) {
    return is_usdc ? amount_of(transfer->back()) : 0;
  }
  const auto approval = arguments_of(data, "approve(address,uint256)");
  if (approval && approval->back() == Word{}) return 0;
  if (!is_usdc && (arguments_of(data, "transferFrom(address,address,uint256)") ||
                   arguments_of(data, "safeTransferFrom(address,address,uint256)"))) {
    return 0;
  }
  return never_signed("data", "only a plain transfer, or an approval of zero, is signed");
}

class Cosigning {
 public:
  Cosigning(Tables& tables, SourceId id, const SafeTransaction& transaction, tables::Step& step)
      : tables_(tables),
        step_(step),
        transaction_(transaction),
        source_(tables.sources.at(id)),
        profile_(step.at(tables.profiles, {id})),
        chain_(tables.chains.at(source_.chain)) {}

  base::Result<> run() {
    return check_turn()
        .and_then([&] { return check_envelope(transaction_); })
        .and_then([&] { return allow(); })
        .map([&] {
          step_.put(tables_.sources, source_);
          step_.put(tables_.profiles, profile_);
        });
  }

 private:
  [[nodiscard]] base::Result<> check_turn() const {
    if (!source_.is_open)
      return base::fail(ErrorCode::conflict, "status", "the Safe is not open yet");
    const ChainStatus status = tables_.status(chain_, step_.now());
    if (status != ChainStatus::ready && status != ChainStatus::blocked) {
      return base::fail(ErrorCode::unavailable, "",
                        fmt::format("the chain is {}", name_of(status)));
    }
    if (transaction_.nonce == source_.nonce) return {};
    return base::fail(ErrorCode::conflict, "nonce",
                      fmt::format("only the next is signed, which is {}", source_.nonce));
  }

  base::Result<> allow() {
    const bool is_to_itself = transaction_.to == profile_.address;
    const bool is_no_op = is_to_itself && transaction_.data.empty() && transaction_.value == Word{};
    if (source_.epoch != chain_.epoch) return allow_cleansing(is_no_op);
    if (is_no_op) return {};
    if (is_to_itself) return allow_leaving();
    if (transaction_.to == chain_.contracts.module) return allow_next_session_key();
    return outflow_of(transaction_, chain_.token).and_then([&](std::int64_t amount) {
      return reserve(amount);
    });
  }

  base::Result<> allow_cleansing(bool is_no_op) {
    if (!is_no_op) {
      return base::fail(ErrorCode::conflict, "to",
                        "the issuer has restored a backup; first use up this nonce with an empty "
                        "call from the Safe to itself");
    }
    profile_.cleansing_nonce = transaction_.nonce;
    return {};
  }

  /// Such a call can take the cosigner out, so no card may draw on the Safe again.
  base::Result<> allow_leaving() {
    const Purse& purse = tables_.purses.at({source_.wallet});
    const bool is_done =
        purse.source != source_.id ||
        tables_.ledger.accounts.at(source_.wallet).state == ledger::AccountState::closed;
    if (!is_done || source_.reserved + source_.outgoing + purse.debt() != 0) {
      return base::fail(ErrorCode::conflict, "to",
                        "the Safe can be changed only once its wallet is closed or has another "
                        "source, and nothing is open");
    }
    source_.has_exited = true;
    return {};
  }

  [[nodiscard]] base::Result<> allow_next_session_key() const {
    const Address& next = profile_.next_session_key.address;
    if (next != Address{} && transaction_.data == abi::call("setSessionKey(address)", {next})) {
      return {};
    }
    return never_signed("data", "the module may only be given the session key that is waiting");
  }

  /// Only one transaction can use a nonce, so the largest counts.
  base::Result<> reserve(std::int64_t amount) {
    auto& all = profile_.cosigned;
    const auto earlier =
        std::ranges::find(all, transaction_.nonce, &SourceProfile::Cosigned::nonce);
    const std::int64_t covered = earlier != all.end() ? earlier->amount : 0;
    if (amount <= covered) return {};
    if (tables_.purses.at({source_.wallet}).debt() > 0) {
      return base::fail(ErrorCode::conflict, "data", "the card has a debt; collect that first");
    }
    const std::int64_t most = covered + source_.withdrawable();
    if (amount > most) {
      return base::fail(ErrorCode::insufficient_funds, "data",
                        fmt::format("at most {} is final, and not needed for card payments", most));
    }
    if (earlier != all.end()) all.erase(earlier);
    all.push_back({transaction_.nonce, amount});
    source_.cosigned += amount - covered;
    return {};
  }

  Tables& tables_;
  tables::Step& step_;
  const SafeTransaction& transaction_;
  Source source_;
  SourceProfile profile_;
  const Chain& chain_;
};

}  // namespace

base::Result<> cosign(Tables& tables, SourceId source, const SafeTransaction& transaction,
                      tables::Step& step) {
  return Cosigning(tables, source, transaction, step).run();
}

}  // namespace chain
