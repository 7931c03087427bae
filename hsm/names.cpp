#include "hsm/chip_data.hpp"
#include "hsm/pin.hpp"

namespace hsm {
namespace {

std::string_view nth_name(auto value, std::initializer_list<std::string_view> names) {
  const auto place = static_cast<std::size_t>(value);
  return place >= 1 && place <= names.size() ? names.begin()[place - 1] : "none";
}

}  // namespace

std::string_view name_of(KeyUsage usage) {
  return nth_name(usage, {"pin", "pvk", "cvk", "imk-ac", "mac", "bdk", "kek", "signing"});
}

std::string_view name_of(Algorithm algorithm) {
  return nth_name(algorithm, {"tdes", "aes", "secp256k1"});
}

std::string_view name_of(KeyMode mode) {
  return mode == KeyMode::any ? "any" : nth_name(mode, {"inbound", "outbound"});
}

std::string_view name_of(Backend backend) {
  return backend == Backend::pkcs11 ? "pkcs11" : "software";
}

std::string_view name_of(PinFormat format) {
  return nth_name(format, {"iso0", "iso1", "iso3", "iso4"});
}

std::string_view name_of(PinMethod method) { return nth_name(method, {"pvv", "ibm3624"}); }

std::string_view name_of(CryptogramScheme scheme) {
  return nth_name(scheme, {"visa_cvn10", "visa_cvn18", "mc_cvn10", "mc_cvn14"});
}

}  // namespace hsm
