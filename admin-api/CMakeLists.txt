holdfast_folder(PUBLIC holdfast::base holdfast::net Boost::json PRIVATE Threads::Threads)
