#include "src/gc/g1_plan.h"

#include <algorithm>

#include "src/base/format.h"
#include "src/gc/verifier.h"

namespace heddle::gc {
namespace {

constexpr PlanNames kNames{.collector = "G1",
                           .young_bean = "G1 Young Generation",
                           .full_bean = "G1 Old Generation",
                           .cycle_bean = "G1 Concurrent GC",
                           .young_cause = "G1 Evacuation Pause",
                           .full_cause = "G1 Compaction Pause"};

// A region this empty is always worth evacuating, and one this full never. Those between are taken, emptiest first,
// until this much of all garbage is covered. The rest will be emptier after the next marking.
constexpr size_t kCheapLivePercent = 40;
constexpr size_t kDearLivePercent = 85;
constexpr size_t kCoveredGarbagePercent = 60;
// Freeing less of the old generation than this does not pay for building remembered sets.
constexpr size_t kLeastGainPercent = 2;
// Whatever the goal, a mixed pause frees this multiple of what it promotes, or else the heap would fill.
constexpr double kFreedPerCopiedYoungByte = 1.5;
// A pause goal can shrink eden only to about this.
constexpr size_t kSmallEden = 8 * kMiB;

}  // namespace

G1Plan::G1Plan(const PlanOptions& options) : ConcurrentPlan(options, kNames) {}

std::string G1Plan::YoungTitle(YoungKind kind, const char* cause) const {
  constexpr const char* kKinds[] = {"Normal", "Concurrent Start", "Mixed"};
  return Format("Young ({}) ({})", kKinds[static_cast<int>(kind)], cause);
}

SweepOptions G1Plan::PlanSweep() {
  // A candidate must not grow, since references to what is promoted into it would not be remembered.
  std::vector<Region*> old;
  size_t garbage = 0;
  for (Region& region : space_.regions()) {
    if (region.unswept_top == 0 || space_.IsOfferedForPromotion(region)) continue;
    old.push_back(&region);
    garbage += GarbageIn(region);
  }
  std::ranges::sort(old, {}, &Region::live_bytes);

  size_t gain = 0;
  for (Region* region : old) {
    const size_t live_percent = 100 * region->live_bytes / space_.region_bytes();
    const size_t limit = 100 * gain < kCoveredGarbagePercent * garbage ? kDearLivePercent : kCheapLivePercent;
    if (live_percent > limit && !options_.is_eager) break;
    candidates_.push_back(region);
    gain += GarbageIn(*region);
  }
  if (100 * gain < kLeastGainPercent * old.size() * space_.region_bytes() && !options_.is_eager) candidates_.clear();
  if (candidates_.empty()) return {};

  remembered_.emplace(space_);
  for (const Region* region : candidates_) remembered_->Track(*region);
  return {.remembered = &*remembered_};
}

double G1Plan::MillisFor(const Region& region) const {
  return model_.MillisForOldRegion(region.live_bytes, remembered_->SlotsOf(region).size());
}

void G1Plan::AddOldRegions(EvacuationOrders& orders) {
  if (candidates_.empty()) return DropCandidates();
  orders.remembered = &*remembered_;
  if (!is_idle()) return;

  std::erase_if(candidates_, [&](const Region* region) {
    if (region->is_pinned()) remembered_->Untrack(*region);
    return !remembered_->IsTracked(*region);
  });
  std::ranges::sort(candidates_, {}, [&](const Region* region) {
    return static_cast<double>(GarbageIn(*region)) / (MillisFor(*region) + 1e-6);
  });

  // An eden that was sized before the sweep ended is larger than the next will be, and is not made up for at once.
  double millis = model_.MillisForEden(space_.EdenBytes());
  const double millis_per_byte = model_.MillisForOldRegion(1, 0);
  const bool is_oversized =
      options_.limits.young_bytes == 0 && millis > PauseGoalMillis() / 2 && space_.EdenBytes() > kSmallEden;
  const double least_gain = is_oversized ? 0 : kFreedPerCopiedYoungByte * millis / millis_per_byte;

  const size_t young_copies = model_.last_young_copied_bytes();
  const size_t open_bytes = 2 * options_.parallelism.workers * space_.region_bytes();
  const size_t room = space_.free_bytes() - std::min(space_.free_bytes(), (young_copies / 2 * 3) + open_bytes);
  const size_t most_regions = options_.is_eager ? (candidates_.size() / 2) + 1 : candidates_.size();
  size_t copies = 0;
  size_t gain = 0;
  while (!candidates_.empty() && orders.old_regions.size() < most_regions) {
    Region& region = *candidates_.back();
    millis += MillisFor(region);
    copies += region.live_bytes;
    if (copies > room || (millis > PauseGoalMillis() && static_cast<double>(gain) > least_gain)) break;
    gain += GarbageIn(region);
    orders.old_regions.push_back(&region);
    candidates_.pop_back();
  }
  // Without room for even one, only a new marking can help.
  if (orders.old_regions.empty()) {
    orders.remembered = nullptr;
    DropCandidates();
  }
}

void G1Plan::DropCandidates() {
  candidates_.clear();
  remembered_.reset();
}

std::string G1Plan::FindFault(RootSet& roots) {
  return FindHeapFault(space_, roots, is_idle() && HasCandidates() ? &*remembered_ : nullptr);
}

}  // namespace heddle::gc
