holdfast_tests(holdfast::store LABELS threaded)
