holdfast_folder(PUBLIC holdfast::base holdfast::wallets)
