holdfast_tests(holdfast::onboarding Boost::json LABELS threaded)

# No sanitizer sees into the face service.
if(NOT HOLDFAST_SANITIZE)
  find_program(NODE node REQUIRED)
  add_test(NAME onboarding.faces COMMAND ${NODE} test/faces.test.js
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/faces)
  set_tests_properties(onboarding.faces PROPERTIES LABELS onboarding TIMEOUT 900)
endif()
