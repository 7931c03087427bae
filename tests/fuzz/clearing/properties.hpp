#pragma once

#include "base/invariant.hpp"
#include "tests/clearing/reading.hpp"

namespace clearing::tests {

/// Goes on after each fault, as `clearing inspect` does.
struct LenientSink final : FileSink {
  base::Result<> begin(const FileHeader& /*header*/) override { return {}; }
  base::Result<> record(FileRecord& /*record*/) override { return {}; }
  base::Result<> warning(const base::Error& /*warning*/) override { return {}; }
  base::Result<> end(const FileTrailer& /*trailer*/) override { return {}; }
  [[nodiscard]] bool wants_raw() const override { return true; }
  base::Result<> fault(const base::Error& /*fault*/) override {
    has_fault = true;
    return {};
  }

  bool has_fault = false;
};

/// What holds for every reader and any bytes.
inline void check_reading(std::string_view bytes, const ReadOptions& options) {
  const Reading whole(bytes, options);
  const Reading split(bytes, options, 1 + bytes.size() % 97);
  base::invariant(whole.transcript == split.transcript && whole.error == split.error,
                  "it does not matter how the bytes are fed");
  for (const Item& item : whole.items) {
    if (!item.facts.moves_money()) continue;
    for (const base::Money money :
         {item.facts.billing, item.facts.settlement, item.presentment.sale.amount}) {
      base::invariant(money.minor_units >= 0 && money.minor_units <= base::max_amount &&
                          money.currency != base::Currency::none,
                      "an amount can be posted");
    }
  }
  std::uint64_t counted = 0;
  for (const FileTrailer& trailer : whole.trailers) counted += trailer.records;
  base::invariant(
      !whole.error.empty() || (counted == whole.items.size() && !whole.headers.empty() &&
                               whole.headers.size() == whole.trailers.size()),
      "each record of an accepted file is in a whole logical file");

  LenientSink sink;
  FileReader reader(options, sink);
  const bool is_read = reader.feed(bytes) && reader.finish();
  base::invariant((is_read && !sink.has_fault) == whole.error.empty(),
                  "inspecting a file agrees with loading it");
}

}  // namespace clearing::tests
