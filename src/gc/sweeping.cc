#include "src/gc/sweeping.h"

#include <algorithm>

namespace heddle::gc {
namespace {

// The headers of a stretch are fetched together, and a pause may come between two stretches.
constexpr size_t kStretchBytes = 32 * kKiB;

void ClearMarks(Space& space, Region& region) {
  if (region.snapshot_top != 0) space.marks().Clear(space.StartOf(region), space.region_bytes());
  region.snapshot_top = region.unswept_top = 0;
}

class RegionSweeper {
 public:
  RegionSweeper(Space& space, Region& region, SweepOptions options, Worker& worker)
      : space_(space), region_(region), options_(options), worker_(worker) {}

  void Sweep(uintptr_t top) {
    if (region_.humongous != 0) {
      Remember(region_.humongous, Header::Of(region_.humongous), space_.StartOf(region_), top);
    } else {
      const uintptr_t marked_top = std::max(region_.unswept_top, space_.StartOf(region_));
      if (region_.unswept_top != 0) SweepMarked(marked_top);
      if (options_.remembered != nullptr) RememberAll(marked_top, top);
    }
    if (options_.remembered != nullptr) options_.remembered->Add(incoming_);
  }

 private:
  void SweepMarked(uintptr_t end) {
    space_.WithdrawHoles(region_);  // They are found again, joined with what has died beside them.
    uintptr_t swept = space_.StartOf(region_);
    for (uintptr_t stretch = swept; stretch < end; stretch += kStretchBytes) {
      space_.marks().ForEachMarked(stretch, kStretchBytes,
                                   [](uintptr_t object) { __builtin_prefetch(FieldAt<void>(object, 0)); });
      space_.marks().ForEachMarked(stretch, kStretchBytes, [&](uintptr_t object) {
        const Header header = Header::Of(object);
        Cover(swept, object);
        swept = object + BytesInPlace(object, header);
        Remember(object, header, object, swept);
      });
      worker_.Balance();
    }
    Cover(swept, end);
    ClearMarks(space_, region_);
    space_.OfferHoles(region_, holes_);
  }

  void Cover(uintptr_t start, uintptr_t end) {
    space_.Fill(start, end);
    if (options_.makes_holes && end - start >= HoleList::kSmallestHole) holes_.Push(start);
  }

  void RememberAll(uintptr_t object, uintptr_t end) {
    while (object < end) {
      const Header header = Header::Of(object);
      if (!header.is_filler()) Remember(object, header, object, end);
      object += BytesInPlace(object, header);
      worker_.Tick();
    }
  }

  // A mutator that writes the slot after this has read it dirties its card.
  void Remember(uintptr_t object, Header header, uintptr_t low, uintptr_t high) {
    if (options_.remembered == nullptr) return;
    ForEachRunBetween(object, header.klass(), low, high, [&](const RawRef* slot, const RawRef* end) {
      for (; slot < end; ++slot) {
        const RawRef target = LoadSlot(slot);
        if (options_.remembered->MustRemember(slot, target)) incoming_.push_back({slot, target});
      }
    });
  }

  Space& space_;
  Region& region_;
  const SweepOptions options_;
  Worker& worker_;
  HoleList holes_;
  std::vector<IncomingReference> incoming_;
};

}  // namespace

Sweeping::Sweeping(Space& space, std::span<const size_t> marked_bytes) : space_(space) {
  for (Region& region : space.regions()) {
    if (region.kind != RegionKind::kOld) continue;
    const size_t marked = region.snapshot_top == 0 ? 0 : marked_bytes[space.IndexOf(space.HeadOf(region))];
    const size_t newer = region.top - std::max(region.snapshot_top, space.StartOf(region));
    region.live_bytes = (region.snapshot_top == 0 ? 0 : region.live_bytes) + marked + newer;
    if (region.live_bytes == 0 && !space.HeadOf(region).is_pinned()) {
      space.Release(region);
      continue;
    }
    if (&space.HeadOf(region) == &region) marked_bytes_ += marked;
    if (region.humongous != 0) ClearMarks(space, region);
    region.unswept_top = region.snapshot_top;
    jobs_.push_back({&region, region.top});
  }
}

void Sweeping::Run(SweepOptions options, Parallelism parallelism) {
  ForEachInParallel(parallelism, jobs_.size(), [&](Worker& worker, size_t index) {
    RegionSweeper(space_, *jobs_[index].region, options, worker).Sweep(jobs_[index].top);
  });
}

void ForgetMarks(Space& space) {
  for (Region& region : space.regions()) ClearMarks(space, region);
}

}  // namespace heddle::gc
