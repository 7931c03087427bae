holdfast_tests(holdfast::issuing holdfast::store LABELS threaded)
