holdfast_folder(PUBLIC holdfast::tables PRIVATE OpenSSL::Crypto)
