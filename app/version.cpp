#include "app/version.hpp"

namespace app {

std::string_view version() { return HOLDFAST_VERSION; }

}  // namespace app
