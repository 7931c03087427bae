holdfast_folder(PUBLIC holdfast::base)
