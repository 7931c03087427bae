# holdfast_embed(TARGET FUNCTION FILES...) builds the files into the target, and defines
#   std::span<const base::EmbeddedFile> FUNCTION();
# FUNCTION names its namespace, and the target declares it in a header of its own.
function(holdfast_embed target function)
  string(REGEX MATCH "^(.*)::([^:]*)$" _ ${function})
  set(namespace ${CMAKE_MATCH_1})
  set(name ${CMAKE_MATCH_2})
  set(rows "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME file_name)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} hex HEX)
    file(SIZE ${file} size)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND rows "      {\"${file_name}\", {\"${escaped}\", ${size}}},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "base/embedded.hpp"
namespace @namespace@ {
std::span<const base::EmbeddedFile> @name@() {
  static constexpr base::EmbeddedFile files[] = {
@rows@  };
  return files;
}
}
]])
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
  target_sources(${target} PRIVATE ${source})
endfunction()
