#include "app/command.hpp"

#include <ostream>

#include "base/pan.hpp"
#include "base/text.hpp"

namespace app {

ExitStatus report(const Streams& streams, const base::Error& error, ExitStatus status) {
  streams.err << "holdfast: " << base::mask_pans_in(base::printable(error.text())) << '\n';
  return status;
}

}  // namespace app
