find_package(pugixml REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)

holdfast_folder(
  PUBLIC holdfast::wallets holdfast::workflow holdfast::hsm
  PRIVATE pugixml::pugixml PkgConfig::re2)
