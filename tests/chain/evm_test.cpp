#include <gmock/gmock.h>
#include <secp256k1_recovery.h>

#include <boost/json.hpp>
#include <fstream>

#include "base/money.hpp"
#include "base/text.hpp"
#include "chain/evm/abi.hpp"
#include "chain/evm/keccak.hpp"
#include "chain/evm/rlp.hpp"
#include "chain/evm/safe_transaction.hpp"
#include "chain/evm/transaction.hpp"

namespace chain {
namespace {

using Json = boost::json::value;

std::string_view vector_text(const Json& json) { return json.as_string(); }
std::string vector_bytes(const Json& json) { return parse_hex(vector_text(json)).value(); }
Word vector_hash(const Json& json) { return parse_word(vector_text(json)).value(); }
Word vector_word(const Json& json) { return parse_decimal(vector_text(json)).value(); }
Address vector_address(const Json& json) { return parse_address(vector_text(json)).value(); }
std::uint64_t vector_number(const Json& json) { return std::stoull(json.as_string().c_str()); }

/// r and s alone, as an HSM gives them.
std::string sign_with_clear_key(const Json& key, const Word& digest) {
  const std::unique_ptr<secp256k1_context, void (*)(secp256k1_context*)> context(
      secp256k1_context_create(SECP256K1_CONTEXT_NONE), secp256k1_context_destroy);
  const std::string secret = vector_bytes(key);
  secp256k1_ecdsa_signature signature;
  EXPECT_EQ(secp256k1_ecdsa_sign(
                context.get(), &signature, reinterpret_cast<const unsigned char*>(digest.data()),
                reinterpret_cast<const unsigned char*>(secret.data()), nullptr, nullptr),
            1);
  std::string bytes(64, '\0');
  secp256k1_ecdsa_signature_serialize_compact(
      context.get(), reinterpret_cast<unsigned char*>(bytes.data()), &signature);
  return bytes;
}

std::string vector_rlp(const Json& json) {
  if (json.is_string()) return rlp::bytes(vector_bytes(json));
  std::string items;
  for (const Json& item : json.as_array()) items += vector_rlp(item);
  return rlp::list(items);
}

abi::Value vector_argument(std::string_view type, const Json& json) {
  if (type.ends_with("[]")) {
    std::vector<abi::Value> items;
    for (const Json& item : json.as_array()) {
      items.push_back(vector_argument(type.substr(0, type.size() - 2), item));
    }
    return abi::Value::array(items);
  }
  if (type == "bytes") return abi::Value::bytes(vector_bytes(json));
  if (type == "address") return vector_address(json);
  return type == "bytes32" ? vector_hash(json) : vector_word(json);
}

void check_call_vector(const Json& line) {
  const std::string_view signature = vector_text(line.at("signature"));
  std::vector<abi::Value> arguments;
  std::size_t start = signature.find('(') + 1;
  for (const Json& argument : line.at("args").as_array()) {
    const std::size_t end = signature.find_first_of(",)", start);
    arguments.push_back(vector_argument(signature.substr(start, end - start), argument));
    start = end + 1;
  }
  EXPECT_EQ(format_hex(abi::call(signature, arguments)), vector_text(line.at("data")));
}

void check_transaction_vector(const Json& line) {
  const Json& tx = line.at("tx");
  const EvmTransaction transaction{.chain_id = vector_number(tx.at("chainId")),
                                   .nonce = vector_number(tx.at("nonce")),
                                   .tip_wei = vector_number(tx.at("maxPriorityFeePerGas")),
                                   .max_fee_wei = vector_number(tx.at("maxFeePerGas")),
                                   .gas = vector_number(tx.at("gas")),
                                   .to = vector_address(tx.at("to")),
                                   .value = vector_word(tx.at("value")),
                                   .data = vector_bytes(tx.at("data"))};
  EXPECT_EQ(format_hex(transaction.unsigned_bytes()), vector_text(line.at("unsigned")));
  const Word digest = keccak256(transaction.unsigned_bytes());
  EXPECT_EQ(digest, vector_hash(line.at("signingHash")));
  const Signature expected{vector_hash(line.at("r")), vector_hash(line.at("s")),
                           line.at("yParity").to_number<std::uint8_t>()};
  EXPECT_EQ(with_parity(digest, sign_with_clear_key(line.at("key"), digest),
                        vector_address(line.at("from"))),
            expected);
  EXPECT_EQ(format_hex(transaction.signed_bytes(expected)), vector_text(line.at("raw")));
  EXPECT_EQ(keccak256(transaction.signed_bytes(expected)), vector_hash(line.at("txHash")));
  const std::string raw = vector_bytes(line.at("raw"));
  EXPECT_EQ(read_transaction(raw).value_or(EvmTransaction()).unsigned_bytes(),
            vector_bytes(line.at("unsigned")));
  EXPECT_FALSE(read_transaction(raw.substr(0, raw.size() - 1)));
}

void check_safe_vector(const Json& line) {
  const Json& tx = line.at("tx");
  const Word hash = safe_transaction_hash(
      vector_number(line.at("chainId")), vector_address(line.at("safe")),
      {vector_address(tx.at("to")), vector_word(tx.at("value")), vector_bytes(tx.at("data")),
       tx.at("operation").to_number<std::uint8_t>(), vector_word(tx.at("safeTxGas")),
       vector_word(tx.at("baseGas")), vector_word(tx.at("gasPrice")),
       vector_address(tx.at("gasToken")), vector_address(tx.at("refundReceiver")),
       vector_number(tx.at("nonce"))});
  EXPECT_EQ(hash, vector_hash(line.at("safeTxHash")));
  const std::string joined = vector_bytes(line.at("signatures"));
  std::vector<OwnerSignature> backwards;
  for (std::size_t end = joined.size(); end > 0; end -= 65) {
    const Signature signature = read_signature(joined.substr(end - 65, 65)).value();
    backwards.push_back({recover(hash, signature).value_or(Address{}), signature});
  }
  EXPECT_EQ(join_signatures(backwards), joined);
}

void check_message_vector(const Json& line) {
  const Word hash = personal_message_hash(vector_text(line.at("message")));
  EXPECT_EQ(hash, vector_hash(line.at("hash")));
  EXPECT_EQ(recover(hash, read_signature(vector_bytes(line.at("signature"))).value()),
            vector_address(line.at("address")));
}

TEST(Evm, AgreesWithEveryVector) {
  std::ifstream file(HOLDFAST_SOURCE_DIR "/tests/chain/data/vectors.jsonl");
  int count = 0;
  for (std::string text; std::getline(file, text); ++count) {
    const Json line = boost::json::parse(text);
    const std::string_view kind = vector_text(line.at("kind"));
    SCOPED_TRACE(vector_text(line.at("name")));
    if (kind == "keccak256") {
      EXPECT_EQ(keccak256(vector_bytes(line.at("input"))), vector_hash(line.at("hash")));
    } else if (kind == "address") {
      EXPECT_EQ(format_address(address_of_key(vector_bytes(line.at("publicKey")))),
                vector_text(line.at("address")));
    } else if (kind == "rlp") {
      EXPECT_EQ(format_hex(vector_rlp(line.at("input"))), vector_text(line.at("rlp")));
    } else if (kind == "eip1559_tx") {
      check_transaction_vector(line);
    } else if (kind == "safe_tx") {
      check_safe_vector(line);
    } else if (kind == "abi_call") {
      check_call_vector(line);
    } else {
      ASSERT_EQ(kind, "eip191_sign");
      check_message_vector(line);
    }
  }
  EXPECT_EQ(count, 35);
}

TEST(Evm, TakesAnAddressInOneCaseOrWithItsChecksum) {
  const std::string written = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266";
  for (const std::string& text :
       {written, base::to_lower(written), base::to_upper(written), " " + written + "\r\n"}) {
    EXPECT_EQ(format_address(parse_address(text).value()), written);
  }
  EXPECT_THAT(parse_address("0xF39Fd6e51aad88F6F4ce6aB8827279cffFb92266").error().message,
              testing::HasSubstr("checksum"));
  for (const std::string& text :
       {written.substr(2), written.substr(0, 40), written + "00", std::string("0x")}) {
    EXPECT_THAT(parse_address(text).error().message, testing::HasSubstr("40 hex digits"));
  }
}

TEST(Evm, NumbersKeepToTheirRanges) {
  const std::string most =
      "115792089237316195423570985008687907853269984665640564039457584007913129639935";
  const Word all_ones = parse_word("0x" + std::string(64, 'f')).value();
  EXPECT_EQ(parse_decimal(most).value(), all_ones);
  EXPECT_EQ(format_decimal(all_ones), most);
  EXPECT_EQ(format_decimal({}), "0");
  EXPECT_FALSE(parse_decimal(most.substr(0, most.size() - 1) + "6"));
  for (const char* text : {"", "-1", "1.0", "0x1", "1e6"})
    EXPECT_FALSE(parse_decimal(text)) << text;
  EXPECT_EQ(amount_of(all_ones), base::max_amount);
  EXPECT_EQ(amount_of(word_of(std::uint64_t{1} << 63U)), base::max_amount);
  EXPECT_EQ(amount_of(word_of(25'000'000)), 25'000'000);
  EXPECT_EQ(number_of(parse_decimal("18446744073709551615").value()), UINT64_MAX);
  EXPECT_FALSE(number_of(parse_decimal("18446744073709551616").value()));
  EXPECT_EQ(gwei_of(parse_decimal("100000000000999999999").value()), 100'000'000'000);
  EXPECT_FALSE(address_in(all_ones));
}

TEST(Evm, RefusesTheMirrorImageOfASignature) {
  const Word digest = keccak256("anything");
  const Word one = word_of(1);
  // The group's order less one.
  const Word minus_one =
      parse_word("0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364140").value();
  EXPECT_TRUE(recover(digest, {one, one, 0}));
  EXPECT_FALSE(recover(digest, {one, minus_one, 1}));
  EXPECT_FALSE(recover(digest, {one, one, 2}));
  EXPECT_FALSE(recover(digest, {}));
  EXPECT_FALSE(read_signature(std::string(64, 'x') + '\x1f'));
  EXPECT_FALSE(read_signature(std::string(64, 'x')));
}

}  // namespace
}  // namespace chain
