holdfast_tests(holdfast::admin-api LABELS threaded)
