holdfast_tests(holdfast::acquiring)

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
holdfast_system_tests(acquiring ${scripts})
