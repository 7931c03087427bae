find_package(pugixml REQUIRED)

holdfast_folder(
  PUBLIC holdfast::wallets holdfast::workflow holdfast::hsm
  PRIVATE pugixml::pugixml)
