holdfast_tests(holdfast::iso8583 Boost::json)
if(HOLDFAST_SANITIZE STREQUAL "thread")
  # A test counts allocations, and that runtime's operator new cannot be replaced.
  target_link_options(iso8583-tests PRIVATE -fno-sanitize-link-c++-runtime)
endif()
