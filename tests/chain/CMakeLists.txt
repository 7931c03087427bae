holdfast_tests(holdfast::chain PkgConfig::secp256k1 LABELS threaded)

# The rest run a real node, and need the npm package in contracts/.
find_program(NODE node REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
set(contract_tests build contracts)
if(HOLDFAST_SANITIZE)
  # These two drive every thread. The rest spend their time in the node, which no sanitizer sees.
  list(FILTER scripts INCLUDE REGEX "/(strategies|operations)_test")
  set(contract_tests "")
endif()
foreach(name IN LISTS contract_tests)
  add_test(NAME chain.solidity.${name} COMMAND ${NODE} test/${name}.test.js
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/contracts)
  set_tests_properties(chain.solidity.${name} PROPERTIES LABELS chain TIMEOUT 900)
endforeach()

holdfast_system_tests(chain ${scripts})
