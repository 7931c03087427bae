find_package(CURL 7.87 REQUIRED)
holdfast_folder(PUBLIC holdfast::base OpenSSL::SSL PRIVATE CURL::libcurl Threads::Threads)
