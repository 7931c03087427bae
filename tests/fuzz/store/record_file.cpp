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
  std::uint64_t records = 0;
  const auto read = store::guarded([&] {
    store::RecordReader reader(file);
    for (std::size_t bytes = 0; const auto record = reader.next(); ++records) {
      bytes += record->size();
      base::invariant(bytes < size, "the records are in the file");
      const auto batch = store::guarded([&] { const store::Batch parsed(*record); });
      base::invariant(batch || batch.error().code == base::ErrorCode::damaged, "it is damage");
    }
  });
  const auto skipped = store::guarded([&] {
    store::RecordReader skipper(file);
    skipper.skip_to_end();
    base::invariant(!read || skipper.records() == records, "skipping counts the same");
  });
  base::invariant(!read || skipped, "what can be read can be skipped");
  return 0;
}
