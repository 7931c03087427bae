holdfast_folder(PUBLIC holdfast::tables)
