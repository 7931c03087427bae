holdfast_tests(holdfast::ledger holdfast::store)
