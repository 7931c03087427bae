#include "tables/step.hpp"

namespace tables {

void Step::undo() {
  for (AnyTable* table : changed_) {
    table->undo();
    table->changed_in_step_ = false;
  }
  changed_.clear();
  changes_.truncate(start_);
}

void Step::keep() {
  for (AnyTable* table : changed_) {
    table->keep();
    table->changed_in_step_ = false;
  }
  changed_.clear();
  start_ = changes_.size();
}

}  // namespace tables
