#include "clearing/ingest/posting.hpp"

#include "clearing/ingest/job.hpp"

namespace clearing::ingest {
namespace {

/// Each pass needs what the one before has brought into the CPU's cache.
void prefetch_cards(const issuing::Tables& cards, std::span<const Item> items) {
  for (const Item& item : items) cards.card_index.prefetch(item.presentment.card.digest);
  std::vector<issuing::CardId> found;
  found.reserve(items.size());
  for (const Item& item : items) {
    const issuing::CardIndex* entry = cards.card_index.find(item.presentment.card.digest);
    if (entry == nullptr) continue;
    found.push_back(entry->card);
    cards.cards.prefetch(entry->card);
    cards.activity.prefetch(entry->card);
  }
  for (const issuing::CardId card : found) {
    cards.ledger.accounts.prefetch(account_of(cards.cards.at(card).wallet));
  }
}

}  // namespace

void encode_staged(tables::Buffer& out, FileId file, const Item& item) {
  tables::encode(out, file);
  tables::encode(out, item);
}

void Posting::add(FileId file, const Item& item) {
  files_.push_back(file);
  items_.emplace_back(item).complete();
}

void Posting::add_staged(std::span<const std::string_view> rows) {
  items_.reserve(rows.size());
  for (const std::string_view row : rows) {
    tables::Source in(row);
    tables::decode(in, files_.emplace_back());
    tables::decode(in, items_.emplace_back());
    items_.back().complete();
  }
}

void Posting::load(tables::Step& step) {
  prefetch_cards(tables_.issuing, items_);
  Batch(tables_, step).load(items_);
}

void Posting::begin(tables::Step& step) {
  file_ = {};
  outcome_ = {};
  batch_ = std::make_unique<Batch>(tables_, step);
}

void Posting::turn_to(FileId id, tables::Step& step) {
  if (file_.id) {
    if (file_.is_finished()) file_.ended = step.now();
    step.put(tables_.ingest.files, file_);
  }
  const File* next = id ? tables_.ingest.files.find(id) : nullptr;
  file_ = next != nullptr ? *next : File{};
}

base::Result<workflow::Made, workflow::RefusedRow> Posting::apply(std::size_t row,
                                                                  tables::Step& step) {
  if (files_[row] != file_.id) turn_to(files_[row], step);
  if (!file_.id || !outcome_) return workflow::Made{};
  Item& item = items_[row];
  if (item.facts.settlement_date == base::Date{}) item.facts.settlement_date = file_.date;
  const auto record = batch_->post(file_.id, item);
  if (!record) {
    outcome_ = base::fail(record.error().code, fmt::format("record {}", item.facts.number),
                          record.error().message);
    return workflow::Made{};
  }
  ++file_.posted;
  if (!file_.first_record) file_.first_record = record->id;
  file_.last_record = record->id;
  file_.report.count_posted(*record);
  return workflow::Made{record->id.number, 0};
}

base::Result<> Posting::finish(tables::Step& step) {
  turn_to({}, step);
  return outcome_ ? batch_->finish() : outcome_;
}

workflow::JobKind posting_job(clearing::Tables& tables) {
  return {std::string(job_name), [&tables](std::span<const std::string_view> rows) {
            auto posting = std::make_unique<Posting>(tables);
            posting->add_staged(rows);
            return posting;
          }};
}

}  // namespace clearing::ingest
