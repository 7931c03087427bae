#pragma once

#include <map>

#include "clearing/ingest/intake.hpp"
#include "clearing/ingest/posting.hpp"
#include "workflow/pipeline.hpp"

namespace clearing::ingest {

/// A dry run: posts each slice as its job would, notes the outcome and undoes the step.
class Rehearsal final : public Outlet {
 public:
  explicit Rehearsal(const Parts& parts) : tables_(parts.tables), pipeline_(parts.store) {}

  [[nodiscard]] base::Result<> take(const File& file, const Item& item) override;
  /// Makes the files what they would be once posted.
  [[nodiscard]] base::Result<> finish(std::vector<Arrival>& arrivals);

 private:
  struct Trial;

  void submit();

  clearing::Tables& tables_;
  std::shared_ptr<Trial> next_;
  std::map<FileId, Report> reports_;
  base::Result<> outcome_;
  workflow::Pipeline pipeline_;
};

}  // namespace clearing::ingest
