#pragma once

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "net/tls.hpp"
#include "tests/base/temp_folder.hpp"

namespace net {

/// A throw-away certificate authority. Its files last as long as it does. Throws on failure.
class TestCa {
 public:
  TestCa() : key_(make_key()), certificate_(make_certificate(folder_.path().filename(), key_)) {
    extend(certificate_, NID_basic_constraints, "critical,CA:TRUE");
    extend(certificate_, NID_key_usage, "critical,keyCertSign");
    sign_and_save(certificate_, ca());
  }

  [[nodiscard]] std::filesystem::path ca() const { return folder_ / "ca.pem"; }

  /// For a server on loopback that asks its clients for no certificate.
  [[nodiscard]] TlsSettings server() { return issue("DNS:localhost,IP:127.0.0.1,IP:::1"); }
  /// For a server that takes only this authority's clients.
  [[nodiscard]] TlsSettings mutual_server() { return trusting(server()); }
  /// For a client that trusts this authority and has no certificate.
  [[nodiscard]] TlsSettings client() const { return trusting({}); }
  [[nodiscard]] TlsSettings mutual_client() { return trusting(issue("DNS:client.test")); }

  /// A new key and its certificate, for alternative names such as "DNS:a.test,IP:127.0.0.1".
  [[nodiscard]] TlsSettings issue(const char* names) {
    const std::string name = "peer-" + std::to_string(serial_);
    TlsSettings files{folder_ / (name + ".pem"), folder_ / (name + ".key")};
    const Key key = make_key();
    const Certificate certificate = make_certificate(name, key);
    extend(certificate, NID_subject_alt_name, names);
    sign_and_save(certificate, files.certificate);
    check(PEM_write_bio_PrivateKey(create(files.private_key).get(), key.get(), nullptr, nullptr, 0,
                                   nullptr, nullptr) == 1);
    return files;
  }

 private:
  using Key = std::shared_ptr<EVP_PKEY>;
  using Certificate = std::shared_ptr<X509>;

  static void check(bool done) {
    if (!done) throw std::runtime_error("cannot make a test certificate");
  }

  static Key make_key() {
    return {EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
  }

  static std::shared_ptr<BIO> create(const std::filesystem::path& file) {
    return {BIO_new_file(file.c_str(), "w"), BIO_free};
  }

  static void extend(const Certificate& certificate, int id, const char* value) {
    const std::shared_ptr<X509_EXTENSION> extension(
        X509V3_EXT_conf_nid(nullptr, nullptr, id, value), X509_EXTENSION_free);
    check(extension && X509_add_ext(certificate.get(), extension.get(), -1) == 1);
  }

  Certificate make_certificate(const std::string& name, const Key& key) {
    constexpr long day_seconds = 86'400;
    Certificate made(X509_new(), X509_free);
    X509_set_version(made.get(), X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(made.get()), serial_++);
    X509_gmtime_adj(X509_getm_notBefore(made.get()), -day_seconds);
    X509_gmtime_adj(X509_getm_notAfter(made.get()), day_seconds);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(made.get()), "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
    check(X509_set_pubkey(made.get(), key.get()) == 1);
    return made;
  }

  void sign_and_save(const Certificate& certificate, const std::filesystem::path& file) const {
    X509_set_issuer_name(certificate.get(), X509_get_subject_name(certificate_.get()));
    check(X509_sign(certificate.get(), key_.get(), EVP_sha256()) > 0);
    check(PEM_write_bio_X509(create(file).get(), certificate.get()) == 1);
  }

  [[nodiscard]] TlsSettings trusting(TlsSettings settings) const {
    settings.ca = ca();
    return settings;
  }

  base::TempFolder folder_;
  long serial_ = 1;
  Key key_;
  Certificate certificate_;
};

}  // namespace net
