holdfast_tests(holdfast::tables)
