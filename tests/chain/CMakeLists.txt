holdfast_tests(holdfast::chain PkgConfig::secp256k1 LABELS threaded)

# The rest run a real node, and need the npm package in contracts/.
find_program(NODE node REQUIRED)
foreach(name IN ITEMS build contracts)
  add_test(NAME chain.solidity.${name} COMMAND ${NODE} test/${name}.test.js
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/contracts)
  set_tests_properties(chain.solidity.${name} PROPERTIES LABELS chain TIMEOUT 900)
endforeach()
