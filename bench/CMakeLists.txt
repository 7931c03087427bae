find_package(benchmark REQUIRED)
pkg_check_modules(LMDB REQUIRED IMPORTED_TARGET lmdb)

foreach(tool load floor transfers)
  add_executable(${tool} ${tool}.cpp)
  target_include_directories(${tool} PRIVATE ${PROJECT_SOURCE_DIR})
endforeach()
target_link_libraries(load PRIVATE OpenSSL::Crypto)
target_link_libraries(floor PRIVATE PkgConfig::LMDB Threads::Threads)

add_executable(microbenchmarks micro.cpp)
target_link_libraries(microbenchmarks PRIVATE
  holdfast::iso8583 holdfast::issuing holdfast::store benchmark::benchmark)
