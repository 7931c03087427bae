#include "issuing/import/hold_rows.hpp"

#include "issuing/decide.hpp"

namespace issuing::imports {
namespace {

std::array<std::uint64_t, 6> each_of(const HoldNames& names) {
  return {names.reference, names.trace_id, names.approval_code,
          names.stan,      names.sent,     names.terminal};
}

class HoldSlice final : public workflow::Slice {
 public:
  HoldSlice(Tables& tables, std::span<const std::string_view> rows) : tables_(tables) {
    rows_.reserve(rows.size());
    for (const std::string_view bytes : rows) rows_.push_back(tables::from_bytes<HoldRow>(bytes));
  }

  base::Result<workflow::Made, workflow::RefusedRow> apply(std::size_t place,
                                                           tables::Step& step) override {
    const HoldRow& row = rows_[place];
    const HoldValues& values = row.values;
    const auto hold = import_hold(tables_.issuing, row.card_hash, values.message,
                                  values.authorized.value_or(step.now()), values.expires, step);
    if (!hold) {
      return tl::unexpected(
          workflow::RefusedRow{row.line, hold.error().field, hold.error().message});
    }
    for (const ImportedHold::Key& key : keys_of(values.card, row.names)) {
      step.put(tables_.imported_holds, ImportedHold{key, *hold, row.names, row.imported_as});
    }
    return workflow::Made{hold->number};
  }

 private:
  Tables& tables_;
  std::vector<HoldRow> rows_;
};

}  // namespace

HoldKeys keys_of(CardId card, const HoldNames& names) {
  HoldKeys keys{{card, 0}};
  for (const std::uint64_t name : each_of(names)) keys.front().name ^= name;
  for (const std::uint64_t name :
       {names.reference, names.trace_id, names.approval_code, names.stan}) {
    if (name != 0 && name != keys.front().name) keys.push_back({card, name});
  }
  return keys;
}

bool are_one_hold(const HoldNames& a, const HoldNames& b) {
  return std::ranges::equal(each_of(a), each_of(b), [](std::uint64_t left, std::uint64_t right) {
    return left == right || left == 0 || right == 0;
  });
}

workflow::JobKind hold_job(Tables& tables) {
  return {std::string(hold_job_kind), [&tables](std::span<const std::string_view> rows) {
            return std::make_unique<HoldSlice>(tables, rows);
          }};
}

}  // namespace issuing::imports
