# These drive the real binary from outside, as its users do.
find_program(PYTHON python3 REQUIRED)

add_library(faults MODULE faults.cpp)
target_compile_options(faults PRIVATE -fno-sanitize=all)
target_link_options(faults PRIVATE -fno-sanitize=all)

# These test arithmetic on threads that the others drive too, and are slow under ThreadSanitizer.
set(about_money "^(clearing_inspect|clearing_matching|disputes|interchange|money|month)_test$")

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  set(labels "system,threaded")
  if(name MATCHES ${about_money})
    set(labels system)
  endif()
  add_test(NAME system.${name} COMMAND ${PYTHON} -B ${script} --verbose)
  set_tests_properties(system.${name} PROPERTIES LABELS ${labels} TIMEOUT 900 ENVIRONMENT
    "HOLDFAST=$<TARGET_FILE:holdfast>;STALLING_MODULE=$<TARGET_FILE:stalling-pkcs11>;FAULTS_LIBRARY=$<TARGET_FILE:faults>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bench")
endforeach()
