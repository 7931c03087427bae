pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

holdfast_folder(
  PUBLIC holdfast::base holdfast::net holdfast::tables holdfast::store holdfast::hsm
    holdfast::wallets holdfast::treasury holdfast::issuing holdfast::clearing holdfast::chain
    holdfast::onboarding holdfast::acquiring holdfast::switch Boost::json
  PRIVATE holdfast-console Boost::url OpenSSL::Crypto PkgConfig::prometheus Threads::Threads)
file(GLOB openapi CONFIGURE_DEPENDS ../config/openapi/*.json)
holdfast_embed(holdfast-admin-api admin_api::openapi_files ${openapi})
