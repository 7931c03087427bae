#include "hsm/pkcs11/token.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "hsm/pkcs11/connection.hpp"

namespace hsm::pkcs11 {
namespace {

using Api = CK_FUNCTION_LIST;

constexpr std::size_t gcm_nonce_bytes = 12;
constexpr std::size_t gcm_tag_bytes = 16;
constexpr std::string_view secp256k1_oid{"\x06\x05\x2B\x81\x04\x00\x0A", 7};
constexpr std::string_view sealing_label = "holdfast master seal";
constexpr std::string_view wrapping_label = "holdfast master wrap";
constexpr std::string_view signer_label = "holdfast signing";

Template secret_key(CK_KEY_TYPE type) {
  Template made;
  made.number(CKA_CLASS, CKO_SECRET_KEY).number(CKA_KEY_TYPE, type).yes({CKA_PRIVATE});
  return made;
}

Template working_key(Algorithm algorithm, std::size_t size) {
  Template made = secret_key(algorithm == Algorithm::aes ? CKK_AES
                             : size == 16                ? CKK_DES2
                                                         : CKK_DES3);
  made.yes({CKA_SENSITIVE, CKA_ENCRYPT, CKA_DECRYPT, CKA_DERIVE})
      .no({CKA_TOKEN, CKA_EXTRACTABLE, CKA_WRAP, CKA_UNWRAP});
  return made;
}

/// A key on its way between the host and its wrapped form.
Template passing_key() {
  Template made = secret_key(CKK_GENERIC_SECRET);
  made.yes({CKA_EXTRACTABLE}).no({CKA_TOKEN, CKA_SENSITIVE});
  return made;
}

Template signing_key(std::string_view id) {
  Template made;
  made.number(CKA_CLASS, CKO_PRIVATE_KEY).number(CKA_KEY_TYPE, CKK_EC);
  made.bytes(CKA_ID, id).bytes(CKA_LABEL, signer_label);
  made.yes({CKA_TOKEN, CKA_PRIVATE, CKA_SENSITIVE, CKA_SIGN}).no({CKA_EXTRACTABLE});
  return made;
}

/// A key that is an object of the session.
class TokenCipher final : public Cipher {
 public:
  TokenCipher(Connection& connection, CK_OBJECT_HANDLE wrapping_key, Algorithm algorithm,
              std::string_view wrapped)
      : Cipher(algorithm, wrapped.size() - key_wrap_overhead), key_(connection) {
    CK_MECHANISM mechanism{CKM_AES_KEY_WRAP, nullptr, 0};
    Template made = working_key(algorithm, key_size());
    connection.call("unwrap a key", &Api::C_UnwrapKey, &mechanism, wrapping_key, input(wrapped),
                    wrapped.size(), made.data(), made.size(), &key_.handle);
  }

  /// `parent` must outlive it.
  TokenCipher(const TokenCipher& parent, const Bytes& data, std::size_t size)
      : Cipher(parent.algorithm(), size),
        key_(parent.key_.connection),
        parent_(&parent),
        data_(data) {
    CK_KEY_DERIVATION_STRING_DATA parameter{data_.data(), data_.size()};
    CK_MECHANISM mechanism{is_aes() ? CKM_AES_ECB_ENCRYPT_DATA : CKM_DES3_ECB_ENCRYPT_DATA,
                           &parameter, sizeof parameter};
    Template made = working_key(algorithm(), size);
    if (is_aes()) made.number(CKA_VALUE_LEN, size);
    key_.connection.call("derive a key", &Api::C_DeriveKey, &mechanism, parent.key_.handle,
                         made.data(), made.size(), &key_.handle);
  }

  Bytes encrypt(Bytes data) const override {
    return run("encrypt", &Api::C_EncryptInit, &Api::C_Encrypt, data);
  }
  Bytes decrypt(Bytes data) const override {
    return run("decrypt", &Api::C_DecryptInit, &Api::C_Decrypt, data);
  }

  /// Tokens refuse single DES, but TDES is the same under a key whose halves are equal.
  Bytes encrypt_single(Bytes block) const override {
    base::invariant(parent_ != nullptr, "single DES needs a derived key");
    if (!left_twice_) {
      left_twice_ =
          std::make_unique<TokenCipher>(*parent_, Bytes{data_.view(0, 8), data_.view(0, 8)}, 16);
    }
    return left_twice_->encrypt(block);
  }

  void derive(const Bytes& data, std::size_t size, Use use) const override {
    use(TokenCipher(*this, data, size));
  }

 private:
  bool is_aes() const { return algorithm() == Algorithm::aes; }

  Bytes run(const char* action, CK_C_EncryptInit Api::* start, CK_C_Encrypt Api::* finish,
            const Bytes& data) const {
    CK_MECHANISM mechanism{is_aes() ? CKM_AES_ECB : CKM_DES3_ECB, nullptr, 0};
    Bytes result(data.size());
    CK_ULONG size = result.size();
    key_.connection.call(action, start, &mechanism, key_.handle);
    key_.connection.call(action, finish, input(data.view()), data.size(), result.data(), &size);
    return result;
  }

  Temporary key_;
  const TokenCipher* parent_ = nullptr;
  Bytes data_;
  mutable std::unique_ptr<TokenCipher> left_twice_;
};

class TokenCustody final : public Custody {
 public:
  TokenCustody(std::shared_ptr<Token> token, MasterId id)
      : connection_(std::move(token)),
        sealing_(find_key(sealing_label, id.view())),
        wrapping_(find_key(wrapping_label, id.view())) {}

  std::string seal(std::string_view context, std::string_view clear) override {
    std::string sealed(random_block(gcm_nonce_bytes).view());
    CK_ULONG size = clear.size() + gcm_tag_bytes;
    sealed.resize(gcm_nonce_bytes + size);
    CK_GCM_PARAMS parameters = gcm_parameters(context, sealed);
    CK_MECHANISM mechanism{CKM_AES_GCM, &parameters, sizeof parameters};
    connection_.call("seal", &Api::C_EncryptInit, &mechanism, sealing_);
    connection_.call("seal", &Api::C_Encrypt, input(clear), clear.size(),
                     input(sealed) + gcm_nonce_bytes, &size);
    return sealed;
  }

  std::optional<std::string> unseal(std::string_view context, std::string_view sealed) override {
    if (sealed.size() < gcm_nonce_bytes + gcm_tag_bytes) return std::nullopt;
    const std::string_view body = sealed.substr(gcm_nonce_bytes);
    std::string clear(body.size(), '\0');
    CK_ULONG size = clear.size();
    CK_GCM_PARAMS parameters = gcm_parameters(context, sealed);
    CK_MECHANISM mechanism{CKM_AES_GCM, &parameters, sizeof parameters};
    connection_.call("unseal", &Api::C_DecryptInit, &mechanism, sealing_);
    const CK_RV status =
        connection_.try_call(&Api::C_Decrypt, input(body), body.size(), input(clear), &size);
    if (status == CKR_ENCRYPTED_DATA_INVALID) return std::nullopt;
    connection_.check("unseal", status);
    clear.resize(size);
    return clear;
  }

  std::string wrap(const Bytes& key) override {
    Temporary passing(connection_);
    Template made = passing_key();
    made.bytes(CKA_VALUE, key.view());
    connection_.call("take a key", &Api::C_CreateObject, made.data(), made.size(), &passing.handle);
    CK_MECHANISM mechanism{CKM_AES_KEY_WRAP, nullptr, 0};
    std::string wrapped(key.size() + key_wrap_overhead, '\0');
    CK_ULONG size = wrapped.size();
    connection_.call("wrap a key", &Api::C_WrapKey, &mechanism, wrapping_, passing.handle,
                     input(wrapped), &size);
    return wrapped;
  }

  Bytes unwrap(std::string_view wrapped) override {
    Temporary passing(connection_);
    Template made = passing_key();
    CK_MECHANISM mechanism{CKM_AES_KEY_WRAP, nullptr, 0};
    connection_.call("unwrap a key", &Api::C_UnwrapKey, &mechanism, wrapping_, input(wrapped),
                     wrapped.size(), made.data(), made.size(), &passing.handle);
    Bytes key(wrapped.size() - key_wrap_overhead);
    CK_ATTRIBUTE wanted{CKA_VALUE, key.data(), key.size()};
    connection_.call("read a key", &Api::C_GetAttributeValue, passing.handle, &wanted, CK_ULONG{1});
    return key;
  }

  std::unique_ptr<Cipher> load(Algorithm algorithm, std::string_view wrapped) override {
    return std::make_unique<TokenCipher>(connection_, wrapping_, algorithm, wrapped);
  }

  Signer generate_signer() override {
    const std::string id(random_block(16).view());
    Template secret = signing_key(id);
    Template open;
    open.bytes(CKA_EC_PARAMS, secp256k1_oid).no({CKA_TOKEN});
    CK_MECHANISM mechanism{CKM_EC_KEY_PAIR_GEN, nullptr, 0};
    Temporary public_key(connection_);
    CK_OBJECT_HANDLE private_key = CK_INVALID_HANDLE;
    connection_.change_token("generate a signing key", &Api::C_GenerateKeyPair, &mechanism,
                             open.data(), open.size(), secret.data(), secret.size(),
                             &public_key.handle, &private_key);
    // The point's 65 bytes, which the standard puts in a DER string and some tokens do not.
    std::string point(67, '\0');
    CK_ATTRIBUTE wanted{CKA_EC_POINT, point.data(), point.size()};
    connection_.call("read a public key", &Api::C_GetAttributeValue, public_key.handle, &wanted,
                     CK_ULONG{1});
    return {id, point.substr(wanted.ulValueLen == point.size() ? 2 : 0, 65)};
  }

  std::string adopt_signer(const Bytes& private_key) override {
    std::string id(random_block(16).view());
    Template made = signing_key(id);
    made.bytes(CKA_EC_PARAMS, secp256k1_oid).bytes(CKA_VALUE, private_key.view());
    CK_OBJECT_HANDLE object = CK_INVALID_HANDLE;
    connection_.change_token("take a signing key", &Api::C_CreateObject, made.data(), made.size(),
                             &object);
    return id;
  }

  std::string sign(std::string_view handle, std::string_view digest) override {
    CK_MECHANISM mechanism{CKM_ECDSA, nullptr, 0};
    std::string signature(64, '\0');
    CK_ULONG size = signature.size();
    connection_.call("sign", &Api::C_SignInit, &mechanism, find_key(signer_label, handle));
    connection_.call("sign", &Api::C_Sign, input(digest), digest.size(), input(signature), &size);
    if (size != signature.size()) throw DeviceFailure("the HSM gave a signature of the wrong size");
    return signature;
  }

  void destroy_signer(std::string_view handle) override {
    connection_.change_token("destroy a key", &Api::C_DestroyObject,
                             find_key(signer_label, handle));
  }

 private:
  static CK_GCM_PARAMS gcm_parameters(std::string_view context, std::string_view sealed) {
    return {input(sealed),  gcm_nonce_bytes, gcm_nonce_bytes * 8,
            input(context), context.size(),  gcm_tag_bytes * 8};
  }

  CK_OBJECT_HANDLE find_key(std::string_view label, std::string_view id) {
    const CK_OBJECT_HANDLE key =
        connection_.find(Template().bytes(CKA_LABEL, label).bytes(CKA_ID, id));
    if (key != CK_INVALID_HANDLE) return key;
    throw DeviceFailure(
        fmt::format("the token has no `{}` key with the id {}", label, base::to_hex(id)));
  }

  Connection connection_;
  CK_OBJECT_HANDLE sealing_;
  CK_OBJECT_HANDLE wrapping_;
};

class TokenMaster final : public MasterKey::Holder {
 public:
  TokenMaster(std::shared_ptr<Token> token, MasterId id) : token_(std::move(token)), id_(id) {}
  std::unique_ptr<Custody> open() const override {
    return std::make_unique<TokenCustody>(token_, id_);
  }

 private:
  std::shared_ptr<Token> token_;
  MasterId id_;
};

void generate_master_half(Connection& connection, MasterId id, std::string_view label) {
  Template made = secret_key(CKK_AES);
  made.number(CKA_VALUE_LEN, 32).bytes(CKA_ID, id.view()).bytes(CKA_LABEL, label);
  made.yes({CKA_TOKEN, CKA_SENSITIVE}).no({CKA_EXTRACTABLE, CKA_DERIVE, CKA_SIGN, CKA_VERIFY});
  if (label == sealing_label) {
    made.yes({CKA_ENCRYPT, CKA_DECRYPT}).no({CKA_WRAP, CKA_UNWRAP});
  } else {
    made.yes({CKA_WRAP, CKA_UNWRAP}).no({CKA_ENCRYPT, CKA_DECRYPT});
  }
  CK_MECHANISM mechanism{CKM_AES_KEY_GEN, nullptr, 0};
  CK_OBJECT_HANDLE key = CK_INVALID_HANDLE;
  connection.change_token("generate a master key", &Api::C_GenerateKey, &mechanism, made.data(),
                          made.size(), &key);
}

}  // namespace

MasterKey create_master(const Settings& settings) {
  const auto token = std::make_shared<Token>(settings);
  const MasterId id = random_block(MasterId::capacity).view();
  Connection connection(token);
  generate_master_half(connection, id, sealing_label);
  generate_master_half(connection, id, wrapping_label);
  return {id, Backend::pkcs11, std::make_shared<TokenMaster>(token, id)};
}

MasterKey find_master(const Settings& settings, MasterId id) {
  const auto holder = std::make_shared<TokenMaster>(std::make_shared<Token>(settings), id);
  holder->open().reset();
  return {id, Backend::pkcs11, holder};
}

}  // namespace hsm::pkcs11
