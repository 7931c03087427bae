find_library(SOFTHSM_MODULE softhsm2 PATH_SUFFIXES softhsm pkcs11 REQUIRED)

add_library(stalling-pkcs11 MODULE stalling/module.cpp)
target_include_directories(stalling-pkcs11 SYSTEM PRIVATE ${PKCS11_INCLUDE_DIR})
target_compile_definitions(stalling-pkcs11 PRIVATE SOFTHSM_MODULE="${SOFTHSM_MODULE}")
target_link_libraries(stalling-pkcs11 PRIVATE ${CMAKE_DL_LIBS})

holdfast_tests(holdfast::hsm holdfast::store Boost::json OpenSSL::Crypto LABELS threaded)
add_dependencies(hsm-tests stalling-pkcs11)
target_include_directories(hsm-tests SYSTEM PRIVATE ${PKCS11_INCLUDE_DIR})
target_compile_definitions(hsm-tests PRIVATE STALLING_MODULE="$<TARGET_FILE:stalling-pkcs11>")
