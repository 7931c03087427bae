holdfast_tests(holdfast::iso8583 Boost::json)
