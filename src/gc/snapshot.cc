#include "src/gc/snapshot.h"

#include <utility>

#include "src/gc/barriers.h"

namespace heddle::gc {

Snapshot::Snapshot(Space& space, Scope scope)
    : scope_(scope), shift_(space.region_shift() - kRefShift), marks_(space.marks()), limits_(space.granule_count()) {
  for (Region& region : space.regions()) {
    if (scope == Scope::kEverything) {
      limits_[space.GranuleOf(region)] = space.EndOf(region);
    } else if (region.kind == RegionKind::kOld) {
      limits_[space.GranuleOf(region)] = region.snapshot_top = region.top;
      region.live_bytes = 0;
    }
  }
}

void Snapshot::AddUnscanned(std::span<const RawRef> refs) {
  MutexLock lock(mutex_);
  unscanned_.insert(unscanned_.end(), refs.begin(), refs.end());
}

std::vector<RawRef> Snapshot::TakeUnscanned() {
  MutexLock lock(mutex_);
  return std::exchange(unscanned_, {});
}

bool Snapshot::HasUnscanned() {
  MutexLock lock(mutex_);
  return !unscanned_.empty();
}

void SnapshotLog::Flush() { snapshot_.AddUnscanned({shaded_, std::exchange(count_, 0)}); }

void SetSnapshotOf(ThreadContext& thread, Snapshot* snapshot) {
  delete static_cast<SnapshotLog*>(thread.snapshot_log);
  thread.snapshot_log = snapshot == nullptr ? nullptr : new SnapshotLog(*snapshot);
}

}  // namespace heddle::gc

[[clang::preserve_most]] void heddle::heap::Shade(const ThreadContext& self, uint32_t bits) {
  static_cast<gc::SnapshotLog*>(self.snapshot_log)->Shade(bits);
}
