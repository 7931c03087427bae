find_package(date REQUIRED)
find_package(spdlog REQUIRED)
holdfast_folder(
  PUBLIC tl::expected fmt::fmt Boost::headers
  PRIVATE date::date-tz spdlog::spdlog tomlplusplus::tomlplusplus)
