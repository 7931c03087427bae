pkg_check_modules(cryptopp REQUIRED IMPORTED_TARGET GLOBAL libcrypto++)

holdfast_folder(
  PUBLIC holdfast::issuing holdfast::treasury holdfast::hsm holdfast::store holdfast::net Boost::json
  PRIVATE PkgConfig::secp256k1 PkgConfig::cryptopp Boost::url Threads::Threads)
holdfast_embed(holdfast-chain chain::compiled_contracts ../contracts/compiled/CardIssuer.hex)
