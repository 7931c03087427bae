holdfast_tests(holdfast::treasury holdfast::store)
