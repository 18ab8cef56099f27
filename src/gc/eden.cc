#include "src/gc/eden.h"

#include <algorithm>

namespace heddle::gc {

Block Eden::ClaimFromCurrentRegion(Request request) {
  uintptr_t cursor = cursor_.load(std::memory_order_acquire);
  while (RoomAt(cursor) >= request.least) {
    const size_t bytes = std::min(request.wanted, RoomAt(cursor));
    if (cursor_.compare_exchange_weak(cursor, cursor + bytes, std::memory_order_acq_rel)) return {cursor, bytes};
  }
  return {};
}

Block Eden::TryClaim(Request request) {
  if (space_.IsHumongous(request.least)) {
    MutexLock lock(mutex_);
    const uintptr_t start = budget_ == 0 ? 0 : space_.ReserveHumongous(request.least);
    if (start == 0) return {};
    budget_ -= std::min(budget_, space_.RegionsFor(request.least) * space_.region_bytes());
    return {start, request.least};
  }
  if (const Block block = ClaimFromCurrentRegion(request)) return block;
  MutexLock lock(mutex_);
  if (const Block block = ClaimFromCurrentRegion(request)) return block;
  const Region* region = budget_ == 0 ? nullptr : space_.Acquire(RegionKind::kEden);
  if (region == nullptr) return {};
  budget_ -= std::min(budget_, space_.region_bytes());
  const Block block{space_.StartOf(*region), std::min(request.wanted, space_.region_bytes())};
  cursor_.store(block.start + block.bytes, std::memory_order_release);
  return block;
}

void Eden::Reset(size_t budget_bytes) {
  MutexLock lock(mutex_);
  cursor_.store(0, std::memory_order_relaxed);
  budget_ = budget_bytes;
}

size_t Eden::RemainingBudget() {
  MutexLock lock(mutex_);
  return budget_;
}

}  // namespace heddle::gc
