#include "store/record_file.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/invariant.hpp"
#include "store/batch.hpp"
#include "store/failure.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const base::Descriptor memory(::memfd_create("records", 0));
  base::invariant(::write(memory.get(), data, size) == static_cast<ssize_t>(size), "it is written");
  const std::string file = fmt::format("/proc/self/fd/{}", memory.get());
  static_cast<void>(store::guarded([&] {
    store::RecordReader reader(file);
    std::size_t bytes = 0;
    while (const auto record = reader.next()) {
      bytes += record->size();
      static_cast<void>(store::guarded([&] { const store::Batch batch(*record); }));
    }
    base::invariant(bytes < size, "the records are in the file");
    const auto skipped = store::guarded([&] {
      store::RecordReader skipper(file);
      skipper.skip_to_end();
      base::invariant(skipper.records() == reader.records(), "skipping counts the same");
    });
    base::invariant(skipped.has_value(), "what can be read can be skipped");
  }));
  return 0;
}
