holdfast_tests(holdfast::base)
