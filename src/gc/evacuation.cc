// A worker claims an object by writing the address of the copy into its header, and copies it afterwards. The losers of
// that race need only the address, so nobody reads a copy before it is whole.
//
// An object stays where it is if it is humongous, if its region is pinned, or if there is no room for a copy. Then the
// claim is the header's flag. Its region stays young, which spares it from being made walkable.
//
// Each worker copies into whole regions of its own, so there are no buffers to retire and no gaps to fill.
#include "src/gc/evacuation.h"

#include <atomic>
#include <cstring>
#include <vector>

#include "src/gc/tracer.h"

namespace heddle::gc {
namespace {

// What happens to the objects of a region.
enum class Fate : uint8_t { kOld, kSurvivor, kMoves, kStays, kStaysAndTenures };

constexpr bool EndsYoung(Fate fate) { return fate != Fate::kOld && fate != Fate::kStaysAndTenures; }

// A young humongous array of primitives costs a collection nothing, and can die in any of them.
constexpr uint8_t kHumongousTenuringAge = ClassWord::Age::kMax;

struct OldRange {
  const Region* region;
  uintptr_t top;  // As it was before anything was promoted.
};

// The state that the workers share.
struct Evacuation {
  Fate& FateOf(const Region& region) { return fates[space.StartOf(region) >> space.region_shift()]; }

  Space& space;
  // By address, from 0 on, so that null needs no test of its own.
  std::vector<Fate> fates;
  std::atomic<ptrdiff_t> survivor_regions_left;
};

// Most objects are a few words long, and a call would cost more than the copy. The header is left to the caller.
[[gnu::always_inline]] inline void CopyBody(uintptr_t from, uintptr_t to, size_t bytes) {
  const auto copy = [&]<size_t kBytes>(size_t offset) {
    std::memcpy(FieldAt<void>(to, offset), FieldAt<void>(from, offset), kBytes);
  };
  if (bytes <= 16) {
    if (bytes == 16) copy.operator()<8>(kHeaderBytes);
  } else if (bytes <= 40) {
    copy.operator()<16>(kHeaderBytes);
    copy.operator()<16>(bytes - 16);
  } else if (bytes <= 72) {
    copy.operator()<32>(kHeaderBytes);
    copy.operator()<32>(bytes - 32);
  } else {
    std::memcpy(FieldAt<void>(to, kHeaderBytes), FieldAt<void>(from, kHeaderBytes), bytes - kHeaderBytes);
  }
}

class Evacuator : public Tracer<Evacuator> {
 public:
  Evacuator(Evacuation& shared, Worker& worker, uint32_t tenuring_age)
      : Tracer(worker, SoftPolicy::KeepAll()),
        fates_(shared.fates.data()),
        fate_shift_(shared.space.region_shift() - kRefShift),
        tenuring_age_(tenuring_age),
        space_(shared.space),
        shared_(shared) {}

  bool Wants(RawRef ref) const { return FateOf(ref) >= Fate::kMoves; }
  static bool IsReached(RawRef ref) { return IsClaimed(Header::Of(AddressOf(ref))); }

  [[gnu::always_inline]] void Follow(RawRef* slot) {
    const RawRef ref = Reach(*slot);
    *slot = ref;
    if (EndsYoung(FateOf(ref))) space_.cards().Remember(slot);
  }

  [[gnu::always_inline]] RawRef Reach(RawRef ref) {
    const uintptr_t from = AddressOf(ref);
    Header header = Header::Of(from);
    if (IsClaimed(header)) return PlaceOf(ref, header);
    if (FateOf(ref) != Fate::kMoves) [[unlikely]]
      return KeepInPlace(ref, header);

    const Klass& klass = header.klass();
    const size_t body_bytes = BodyBytes(from, klass);
    const size_t bytes = BytesAfterMove(body_bytes, header);
    const uint32_t age = header.age();
    Destination* destination = age < tenuring_age_ ? &survivor_ : &old_;
    if (bytes > destination->end - destination->top) [[unlikely]] {
      destination = MakeRoom(destination, bytes);
      if (destination == nullptr) return KeepInPlace(ref, header);
    }
    const uintptr_t to = destination->top;
    if (!Claim(from, header, header.ForwardedTo(RefTo(to)))) return PlaceOf(ref, header);
    destination->top = to + bytes;

    CopyBody(from, to, body_bytes);
    if (destination == &old_) {
      space_.cards().RecordObject(to, bytes);
    } else {
      header = header.WithAge(age + 1);
    }
    space_.MoveHash(from, to, body_bytes, header).StoreIn(to);
    result_.survived_again_bytes += age == 0 ? 0 : bytes;
    ScanObject(to, klass);
    return RefTo(to);
  }

  // A Reference that is old already holds a young referent strongly.
  void ScanDirtyCards(const OldRange& range) {
    space_.cards().TakeDirtyRuns(space_.StartOf(*range.region), range.top, [&](uintptr_t low, uintptr_t high) {
      uintptr_t object = range.region->humongous != 0 ? range.region->humongous : space_.cards().ObjectCovering(low);
      do {
        const Header header = Header::Of(object);
        if (!header.is_filler()) {
          ForEachRunBetween(object, header.klass(), low, high,
                            [&](RawRef* begin, RawRef* end) { ScanRun(begin, end); });
        }
        object += BytesInPlace(object, header);
      } while (object < high && range.region->humongous == 0);
    });
  }

  // Adds this worker's figures to `total`, and notes the regions in which objects stayed.
  void Finish(EvacuationResult& total, std::vector<bool>& kept_regions) {
    Retire(survivor_);
    if (Region* region = Retire(old_)) space_.OfferForPromotion(*region);
    for (const uintptr_t object : kept_) {
      Header::Of(object).WithFlag(false).StoreIn(object);
      kept_regions[space_.IndexAt(object)] = true;
    }
    total.copied_bytes += result_.copied_bytes;
    total.survivor_bytes += result_.survivor_bytes;
    total.survived_again_bytes += result_.survived_again_bytes;
    total.ran_out_of_space |= result_.ran_out_of_space;
  }

 private:
  struct Destination {
    uintptr_t top = 0;
    uintptr_t end = 0;
    uintptr_t start = 0;
  };

  Fate FateOf(RawRef ref) const { return fates_[ref >> fate_shift_]; }
  static bool IsClaimed(Header header) { return header.is_forwarded() || header.is_flagged(); }
  static RawRef PlaceOf(RawRef ref, Header claimed) { return claimed.is_forwarded() ? claimed.forwardee() : ref; }

  // On failure `header` becomes the winner's claim.
  bool Claim(uintptr_t object, Header& header, Header claim) const {
    if (!alone()) return claim.TryReplace(object, header);
    claim.StoreIn(object);
    return true;
  }

  [[gnu::noinline]] RawRef KeepInPlace(RawRef ref, Header header) {
    const uintptr_t object = AddressOf(ref);
    if (!Claim(object, header, header.WithFlag(true))) return PlaceOf(ref, header);
    kept_.push_back(object);
    ScanObject(object, header.klass());
    return ref;
  }

  // Returns a destination that has room, or null.
  [[gnu::noinline]] Destination* MakeRoom(Destination* wanted, size_t bytes) {
    if (wanted == &survivor_) {
      if (Region* region = shared_.survivor_regions_left-- > 0 ? space_.Acquire(RegionKind::kSurvivor) : nullptr) {
        shared_.FateOf(*region) = Fate::kSurvivor;
        Open(survivor_, *region);
        return &survivor_;
      }
      tenuring_age_ = 0;
    }
    while (bytes > old_.end - old_.top) {
      Region* region = result_.ran_out_of_space ? nullptr : space_.AcquireForPromotion();
      if (region == nullptr) {
        result_.ran_out_of_space = true;
        return nullptr;
      }
      Open(old_, *region);
    }
    return &old_;
  }

  void Open(Destination& destination, const Region& region) {
    Retire(destination);
    destination = {.top = region.top, .end = space_.EndOf(region), .start = region.top};
  }

  Region* Retire(const Destination& destination) {
    if (destination.start == 0) return nullptr;
    result_.copied_bytes += destination.top - destination.start;
    if (&destination == &survivor_) result_.survivor_bytes += destination.top - destination.start;
    Region& region = space_.RegionAt(destination.start);
    region.top = destination.top;
    return &region;
  }

  const Fate* fates_;
  int fate_shift_;
  uint32_t tenuring_age_;
  Destination survivor_;
  Destination old_;
  Space& space_;
  Evacuation& shared_;
  EvacuationResult result_;
  std::vector<uintptr_t> kept_;
};

Fate ChooseFate(Space& space, Region& young) {
  if (young.humongous == 0) return young.is_pinned() ? Fate::kStays : Fate::kMoves;
  const bool has_references = Header::Of(young.humongous).klass().shape != Shape::kPrimitiveArray;
  return has_references || space.HeadOf(young).age >= kHumongousTenuringAge ? Fate::kStaysAndTenures : Fate::kStays;
}

}  // namespace

EvacuationResult EvacuateYoung(Space& space, RootSet& roots, EvacuationLimits limits, Parallelism parallelism) {
  Evacuation shared{
      .space = space,
      .fates = std::vector<Fate>((kHeapStart + space.max_bytes()) >> space.region_shift()),
      .survivor_regions_left = static_cast<ptrdiff_t>(limits.survivor_bytes >> space.region_shift()),
  };
  EvacuationResult result;
  std::vector<Region*> young;
  std::vector<OldRange> old;
  for (Region& region : space.regions()) {
    if (region.kind == RegionKind::kOld) old.push_back({&region, region.top});
    if (!region.is_young()) continue;
    young.push_back(&region);
    const Fate fate = shared.FateOf(region) = ChooseFate(space, region);
    // It needs an old region's cards before its references are followed.
    if (fate == Fate::kStaysAndTenures) space.Assign(region, RegionKind::kOld, region.top);
    if (region.humongous == 0) result.collected_bytes += region.top - space.StartOf(region);
  }

  std::vector<Evacuator> evacuators;
  evacuators.reserve(parallelism.workers);
  for (int i = 0; i < parallelism.workers; ++i) evacuators.emplace_back(shared, WorkerAt(i), limits.tenuring_age);
  Evacuator::TraceAll(evacuators, parallelism, space, roots, old.size(),
                      [&](Evacuator& evacuator, size_t index) { evacuator.ScanDirtyCards(old[index]); });

  std::vector<bool> kept(space.regions().size());
  for (Evacuator& evacuator : evacuators) evacuator.Finish(result, kept);
  for (Region* region : young) {
    const Region& head = space.HeadOf(*region);
    if (!kept[space.IndexOf(head)] && !head.is_pinned()) {
      space.Release(*region);
    } else if (region->is_young()) {
      region->kind = RegionKind::kSurvivor;
      ++region->age;
    }
  }
  return result;
}

}  // namespace heddle::gc
