holdfast_tests(holdfast::workflow LABELS threaded)
