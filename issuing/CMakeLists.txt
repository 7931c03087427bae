holdfast_folder(PUBLIC holdfast::wallets)
