# Only p11-kit's header is used: the module itself is loaded at run time.
pkg_get_variable(p11_kit_includes p11-kit-1 includedir)
find_path(PKCS11_INCLUDE_DIR p11-kit/pkcs11.h HINTS ${p11_kit_includes} PATH_SUFFIXES p11-kit-1 REQUIRED)

pkg_check_modules(secp256k1 REQUIRED IMPORTED_TARGET GLOBAL libsecp256k1)

# It asks OpenSSL for its low-level functions, before any other file has included their headers.
set(alone ${CMAKE_CURRENT_SOURCE_DIR}/cipher.cpp)
holdfast_folder(PUBLIC holdfast::tables
  PRIVATE holdfast::store Boost::json OpenSSL::Crypto PkgConfig::secp256k1 Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(holdfast-hsm SYSTEM PRIVATE ${PKCS11_INCLUDE_DIR})
