holdfast_folder(
  PUBLIC holdfast::net holdfast::iso8583 holdfast::store holdfast::issuing holdfast::treasury
         holdfast::acquiring
  PRIVATE Threads::Threads)

file(GLOB profiles CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/config/profiles/*.toml)
holdfast_embed(holdfast-switch switching::builtin_profiles ${profiles})
