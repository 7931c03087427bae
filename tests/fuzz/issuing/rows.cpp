#include "base/invariant.hpp"
#include "issuing/event.hpp"

namespace {

/// Whatever decodes must encode to bytes that decode to the same.
template <class R>
void round_trip(const tables::Change& change) {
  const R row = tables::decode_row<R>(change.key, change.value);
  const std::string bytes = tables::to_bytes(row);
  base::invariant(tables::to_bytes(tables::from_bytes<R>(bytes)) == bytes, "a row changed");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    for (tables::Source in({reinterpret_cast<const char*>(data), size}); !in.rest().empty();) {
      const tables::Change change = tables::take_change(in);
      switch (change.table % 4) {
        case 0: round_trip<ledger::Posting>(change); break;
        case 1: round_trip<issuing::Program>(change); break;
        case 2: round_trip<issuing::CardIndex>(change); break;
        default: round_trip<issuing::CardEvent>(change);
      }
    }
  } catch (const tables::Damaged&) {
    return 0;
  }
  return 0;
}
