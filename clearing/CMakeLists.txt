holdfast_folder(PUBLIC holdfast::issuing holdfast::treasury PRIVATE holdfast::iso8583)
