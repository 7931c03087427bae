holdfast_tests(holdfast::switch Threads::Threads LABELS threaded)
