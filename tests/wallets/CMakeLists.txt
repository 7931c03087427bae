holdfast_tests(holdfast::wallets holdfast::store)
