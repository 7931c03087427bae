holdfast_tests(holdfast::chain PkgConfig::secp256k1 LABELS threaded)
