#include "src/gc/promotion.h"

#include <utility>

namespace heddle::gc {
namespace {

// A hole that is passed over is lost until the next sweep. But a region that is taken instead is lost to eden for good.
constexpr size_t kLargestObjectForHoles = 8 * kKiB;
constexpr int kMostHolesTried = 32;

}  // namespace

Destination* PromotionRoom::MakeRoom(size_t bytes, FunctionRef<void(Region&)> prepare) {
  for (int tried = 0; has_holes_ && bytes <= kLargestObjectForHoles && tried < kMostHolesTried; ++tried) {
    if (!OpenNextHole(prepare)) {
      has_holes_ = false;
      current_ = std::exchange(overflow_, {});
    }
    if (current_.Fits(bytes)) return &current_;
  }
  Destination& destination = has_holes_ ? overflow_ : current_;
  while (!destination.Fits(bytes)) {
    const Region* region = ran_out_ ? nullptr : space_.AcquireForPromotion();
    ran_out_ = region == nullptr;
    if (ran_out_) return nullptr;
    Retire(destination);
    destination = {.top = region->top, .end = space_.EndOf(*region), .start = region->top};
  }
  return &destination;
}

bool PromotionRoom::OpenNextHole(FunctionRef<void(Region&)> prepare) {
  Retire(current_);
  if (holes_.empty()) {
    holes_ = space_.TakeHoles();
    if (holes_.empty()) return false;
    prepare(space_.RegionAt(holes_.first));
  }
  const uintptr_t hole = holes_.Pop();
  __builtin_prefetch(FieldAt<void>(holes_.first, 0));
  current_ = {.top = hole, .end = hole + HoleList::BytesOf(hole), .start = hole, .is_hole = true};
  return true;
}

void PromotionRoom::Retire(Destination& destination) {
  const auto [top, end, start, is_hole] = std::exchange(destination, {});
  if (start == 0) return;
  filled_bytes_ += top - start;
  Region& region = space_.RegionAt(start);
  if (!is_hole) {
    region.top = top;
    return;
  }
  space_.Fill(top, end);
  if (start >= region.snapshot_top) return;
  // The objects are newer than the marking that is under way, but lie among those that it decides on.
  region.live_bytes += top - start;
  for (uintptr_t object = start; object < top; object += BytesInPlace(object, Header::Of(object))) {
    space_.marks().TryMark(RefTo(object), /*alone=*/false);
  }
}

size_t PromotionRoom::Finish() {
  for (Destination* destination : {&current_, &overflow_}) {
    const Destination last = *destination;
    Retire(*destination);
    if (last.start == 0) continue;
    Region& region = space_.RegionAt(last.start);
    if (!last.is_hole) {
      space_.OfferForPromotion(region);
      continue;
    }
    if (last.Fits(HoleList::kSmallestHole)) holes_.Push(last.top);
    space_.OfferHoles(region, holes_);
  }
  return filled_bytes_;
}

}  // namespace heddle::gc
