holdfast_tests(holdfast::app Boost::json Threads::Threads)
