holdfast_folder(PUBLIC holdfast::wallets holdfast::workflow holdfast::hsm)
