holdfast_folder(PUBLIC holdfast::store)
