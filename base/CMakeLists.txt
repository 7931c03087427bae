find_package(spdlog REQUIRED)
holdfast_folder(PUBLIC tl::expected fmt::fmt Boost::headers PRIVATE spdlog::spdlog tomlplusplus::tomlplusplus)
