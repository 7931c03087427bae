holdfast_folder(PUBLIC holdfast::ledger holdfast::hsm)
