# Fails if a file under FOLDER includes a header from one of the folders in the pattern LATER.
file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.hpp)
foreach(file IN LISTS files)
  file(STRINGS ${file} forbidden REGEX "^#include [\"<](\\.\\./)*(${LATER})/")
  if(forbidden)
    message(FATAL_ERROR "${file} uses a folder that comes after its own: ${forbidden}")
  endif()
endforeach()
