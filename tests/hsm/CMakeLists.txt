holdfast_tests(holdfast::hsm holdfast::store Boost::json OpenSSL::Crypto LABELS threaded)
