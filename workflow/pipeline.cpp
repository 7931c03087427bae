#include "workflow/pipeline.hpp"

namespace workflow {
namespace {

/// Sharing a lane with a card by chance would only delay that card by a slice.
constexpr std::uint64_t job_lane = 0x6A6F'6273'6A6F'6273;

}  // namespace

Pipeline::~Pipeline() {
  for (const InFlight& step : in_flight_) step.fate.wait();
}

void Pipeline::push(store::Decide decide, std::function<void()> when_durable) {
  if (in_flight_.size() == max_in_flight) finish_oldest();
  if (fate_ != store::Fate::durable) return;
  const auto fate = std::make_shared<std::promise<store::Fate>>();
  in_flight_.push_back({std::move(decide), std::move(when_durable), fate->get_future()});
  // The step's data stays here, so that the journal's thread spends no time freeing it.
  store::Works works;
  works.push_back(store::make_work(
      [&kept = in_flight_.back().decide](tables::Step& step) { kept(step); },
      [fate](store::Fate known) { fate->set_value(known); }, store::Priority::background));
  works.back()->lane = job_lane;
  store_.submit(std::move(works));
}

store::Fate Pipeline::drain() {
  while (!in_flight_.empty()) finish_oldest();
  return fate_;
}

void Pipeline::finish_oldest() {
  const store::Fate fate = in_flight_.front().fate.get();
  const auto when_durable = std::move(in_flight_.front().when_durable);
  in_flight_.pop_front();
  if (fate == store::Fate::durable && when_durable) when_durable();
  if (fate_ == store::Fate::durable) fate_ = fate;
}

}  // namespace workflow
