holdfast_folder(PUBLIC holdfast::base PRIVATE tomlplusplus::tomlplusplus)

file(GLOB dialects CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/config/dialects/*.toml)
holdfast_embed(holdfast-iso8583 iso8583::builtin_files ${dialects})
