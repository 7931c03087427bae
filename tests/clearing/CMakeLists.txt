holdfast_tests(holdfast::clearing holdfast::store)
