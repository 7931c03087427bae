holdfast_tests(holdfast::hsm holdfast::store)
