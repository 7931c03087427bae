holdfast_folder(PUBLIC holdfast::tables PRIVATE Boost::json OpenSSL::Crypto Threads::Threads)
# It asks OpenSSL for its low-level functions, before any other file has included their headers.
set_source_files_properties(cipher.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
