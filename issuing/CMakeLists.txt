holdfast_folder(PUBLIC holdfast::risk holdfast::wallets holdfast::workflow)
