holdfast_tests(holdfast::net Threads::Threads LABELS threaded)
