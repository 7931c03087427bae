holdfast_tests(holdfast::onboarding Boost::json)
