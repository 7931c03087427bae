# Bundles the console into a source that defines admin_api::console_files(). Its packages are
# installed in the build folder, without those that only tests and linters need.
find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)
set(manifests ${CMAKE_CURRENT_SOURCE_DIR}/package.json ${CMAKE_CURRENT_SOURCE_DIR}/package-lock.json)
add_custom_command(
  OUTPUT packages.installed
  COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
  COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch packages.installed
  DEPENDS ${manifests}
  COMMENT "Installing the console's packages"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(
  OUTPUT embedded_console.cpp
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/tools/embed.js embedded_console.cpp
  DEPENDS packages.installed tools/embed.js tsconfig.json ${sources}
  COMMENT "Bundling the console"
  VERBATIM)
add_library(holdfast-console STATIC embedded_console.cpp)
set_target_properties(holdfast-console PROPERTIES UNITY_BUILD OFF)
target_include_directories(holdfast-console PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(holdfast-console PRIVATE -Wno-overlength-strings)
