#pragma once

#include "clearing/files/reader.hpp"

namespace clearing::ingest {

/// Names the item's card by a keyed hash, and masks its number wherever else the item has it.
void hide_card(FileRecord& record, hsm::CardHasher& hasher);

}  // namespace clearing::ingest
