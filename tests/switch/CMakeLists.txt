holdfast_tests(holdfast::switch Boost::json Threads::Threads LABELS threaded)
