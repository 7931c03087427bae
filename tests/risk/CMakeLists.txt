holdfast_tests(holdfast::risk holdfast::store)
