pkg_check_modules(onboarding_libraries REQUIRED IMPORTED_TARGET libargon2 re2 libqrencode cairo cairo-pdf)
find_library(UNISTRING unistring REQUIRED)

holdfast_folder(
  PUBLIC holdfast::net holdfast::store holdfast::hsm holdfast::wallets holdfast::treasury Boost::json
  PRIVATE Boost::url OpenSSL::Crypto PkgConfig::onboarding_libraries ${UNISTRING} Threads::Threads)
holdfast_embed(holdfast-onboarding onboarding::partner_files ../config/partners.toml)
