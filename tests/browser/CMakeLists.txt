if(NOT HOLDFAST_SANITIZE)
  file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
  holdfast_system_tests(browser ${scripts})
endif()
