#include "src/gc/remembered_sets.h"

namespace heddle::gc {
namespace {

// So a set takes at most half as much memory as its region.
constexpr size_t kRegionBytesPerSlot = 2 * sizeof(RememberedSlot);

}  // namespace

RememberedSets::RememberedSets(Space& space)
    : space_(space), tracked_(space.granule_count()), sets_(space.regions().size()) {}

void RememberedSets::Add(std::span<const IncomingReference> references) {
  MutexLock lock(mutex_);
  for (const auto [slot, target] : references) {
    const Region& region = space_.RegionAt(AddressOf(target));
    if (!IsTracked(region)) continue;
    std::vector<RememberedSlot>& set = sets_[space_.IndexOf(region)];
    set.emplace_back(slot, space_.RegionAt(AddressOf(slot)).salt);
    if (set.size() >= space_.region_bytes() / kRegionBytesPerSlot) Untrack(region);
  }
}

void RememberedSets::Untrack(const Region& region) {
  tracked_[space_.GranuleOf(region)].store(false, std::memory_order_relaxed);
  sets_[space_.IndexOf(region)] = std::vector<RememberedSlot>();
}

}  // namespace heddle::gc
