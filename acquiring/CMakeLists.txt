holdfast_folder(PUBLIC holdfast::issuing holdfast::treasury holdfast::onboarding)
