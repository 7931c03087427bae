pkg_check_modules(LMDB REQUIRED IMPORTED_TARGET lmdb)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
holdfast_folder(
  PUBLIC holdfast::tables Threads::Threads
  PRIVATE PkgConfig::LMDB PkgConfig::XXHASH OpenSSL::Crypto)
