// A worker claims an object by writing the address of the copy into its header, and copies it afterwards. The losers of
// that race need only the address, so nobody reads a copy before it is whole.
//
// An object stays where it is if it is humongous, if its region is pinned, or if there is no room for a copy. Then the
// claim is the header's flag. Its region stays young, which spares it from being made walkable.
//
// An old region that is evacuated turns young first. All references to it are followed, so if objects stay there, those
// references end up on dirty cards like any others to a young region.
//
// A slot may be followed twice, from its card and from a remembered set. Both workers then store the same reference.
#include "src/gc/evacuation.h"

#include <sched.h>

#include <atomic>
#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include "src/gc/promotion.h"
#include "src/gc/tracer.h"

namespace heddle::gc {
namespace {

// What happens to the objects of a region.
enum class Fate : uint8_t {
  kOld,
  kSurvivor,
  kTracked,  // They stay, and the references to them are remembered. References are followed from here on.
  kMoves,
  kMovesAsOld,
  kStays,
  kStaysAndTenures,
};

constexpr bool EndsYoung(Fate fate) {
  return fate != Fate::kOld && fate != Fate::kTracked && fate != Fate::kStaysAndTenures;
}

// A young humongous array of primitives costs a collection nothing, and can die in any of them.
constexpr uint8_t kHumongousTenuringAge = ClassWord::Age::kMax;

constexpr size_t kRegionsPerPart = 8;
constexpr size_t kSlotsPrefetched = 8;
constexpr size_t kRunsPrefetched = 16;
constexpr size_t kCacheLineBytes = 64;

struct DirtyRun {
  uintptr_t low = 0;
  uintptr_t high = 0;
  uintptr_t first_object = 0;
};

// A region as it was before anything was promoted. All zero unless it is old.
struct OldRegion {
  enum Cards : uint8_t { kScanned, kScanning, kUnscanned };

  uintptr_t top = 0;
  uint32_t salt = 0;
  std::atomic<Cards> cards = kScanned;
};

// The state that the workers share.
struct Evacuation {
  Fate& FateOf(const Region& region) { return fates[space.GranuleOf(region)]; }

  Space& space;
  const EvacuationOrders& orders;
  std::vector<Fate> fates;     // By granule.
  std::vector<OldRegion> old;  // By index.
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
  Evacuator(Evacuation& shared, Worker& worker)
      : Tracer(worker, SoftPolicy::KeepAll()),
        fates_(shared.fates.data()),
        fate_shift_(shared.space.region_shift() - kRefShift),
        tenuring_age_(shared.orders.limits.tenuring_age),
        largest_survivor_(shared.orders.limits.largest_survivor),
        old_(shared.space),
        space_(shared.space),
        shared_(shared) {}

  bool Wants(RawRef ref) const { return FateOf(ref) >= Fate::kTracked; }
  bool IsReached(RawRef ref) const { return FateOf(ref) == Fate::kTracked || IsClaimed(Header::Of(AddressOf(ref))); }
  static bool ScanDeferred() { return false; }

  [[gnu::always_inline]] void Follow(RawRef* slot) {
    const RawRef ref = Reach(LoadSlot(slot));
    StoreSlot(slot, ref);
    if (EndsYoung(FateOf(ref))) {
      space_.cards().Remember(slot);
    } else if (FateOf(ref) == Fate::kTracked) [[unlikely]] {
      RememberIfOld(slot, ref);
    }
  }

  [[gnu::always_inline]] RawRef Reach(RawRef ref) {
    const Fate fate = FateOf(ref);
    if (fate != Fate::kMoves && fate != Fate::kMovesAsOld) [[unlikely]]
      return fate < Fate::kMoves ? ref : KeepInPlace(ref);
    const uintptr_t from = AddressOf(ref);
    Header header = Header::Of(from);
    if (IsClaimed(header)) return PlaceOf(ref, header);

    const Klass& klass = header.klass();
    const size_t body_bytes = BodyBytes(from, klass);
    const size_t bytes = BytesAfterMove(body_bytes, header);
    const uint32_t age = header.age();
    const bool stays_young = age < tenuring_age_ && fate == Fate::kMoves && bytes <= largest_survivor_;
    Destination* destination = stays_young ? &survivor_ : &old_.current();
    if (!destination->Fits(bytes)) [[unlikely]] {
      destination = MakeRoom(stays_young, bytes);
      if (destination == nullptr) return KeepInPlace(ref);
    }
    const uintptr_t to = destination->top;
    if (!Claim(from, header, header.ForwardedTo(RefTo(to)))) return PlaceOf(ref, header);
    destination->top = to + bytes;

    CopyBody(from, to, body_bytes);
    if (destination == &survivor_) {
      header = header.WithAge(age + 1);
    } else {
      space_.cards().RecordObject(to, bytes);
    }
    space_.MoveHash(from, to, body_bytes, header).StoreIn(to);
    if (fate == Fate::kMoves) {
      result_.survived_again_bytes += age == 0 ? 0 : bytes;
    } else {
      result_.old_copied_bytes += bytes;
    }
    ScanObject(to, klass);
    return RefTo(to);
  }

  // For the regions with these indices that no other worker has come to first. It only pushes tasks, so it is soon
  // done.
  void ScanDirtyCards(size_t first, size_t end) {
    uint32_t claimed = 0;
    for (size_t index = first; index < end; ++index) {
      OldRegion& old = shared_.old[index];
      auto expected = OldRegion::kUnscanned;
      if (old.top == 0 || !old.cards.compare_exchange_strong(expected, OldRegion::kScanning)) continue;
      claimed |= 1U << (index - first);
      space_.cards().TakeDirtyRuns(space_.StartOf(space_.regions()[index]), old.top,
                                   [&](uintptr_t low, uintptr_t high) {
                                     space_.cards().PrefetchObjectCovering(low);
                                     runs_[run_count_++] = {.low = low, .high = high};
                                     if (run_count_ == std::size(runs_)) ScanRuns();
                                   });
    }
    ScanRuns();
    for (; claimed != 0; claimed &= claimed - 1) {
      shared_.old[first + std::countr_zero(claimed)].cards.store(OldRegion::kScanned, std::memory_order_release);
    }
  }

  // A slot that refers to a young object is left to its card. Cleaning the card could otherwise undo its new mark.
  void ScanRemembered(std::span<const RememberedSlot> slots) {
    result_.remembered_slots += slots.size();
    for (size_t i = 0; i < slots.size(); ++i) {
      if (i + kSlotsPrefetched < slots.size()) __builtin_prefetch(slots[i + kSlotsPrefetched].slot());
      const OldRegion& holder = shared_.old[space_.IndexAt(slots[i].address())];
      if (holder.top == 0 || !slots[i].HasSalt(holder.salt)) continue;
      if (FateOf(LoadSlot(slots[i].slot())) == Fate::kMovesAsOld) ScanRun(slots[i].slot(), slots[i].slot() + 1);
    }
  }

  // Adds this worker's figures to `total`, and notes the regions in which objects stayed.
  void Finish(EvacuationResult& total, std::vector<bool>& kept_regions) {
    RetireSurvivors();
    for (const uintptr_t object : kept_) {
      Header::Of(object).WithFlag(false).StoreIn(object);
      kept_regions[space_.IndexAt(object)] = true;
      if (space_.RegionAt(object).is_young()) total.young_in_place.push_back(object);
    }
    if (!incoming_.empty()) shared_.orders.remembered->Add(incoming_);
    total.copied_bytes += result_.survivor_bytes + old_.Finish() - result_.old_copied_bytes;
    total.survivor_bytes += result_.survivor_bytes;
    total.survived_again_bytes += result_.survived_again_bytes;
    total.old_copied_bytes += result_.old_copied_bytes;
    total.dirty_cards += result_.dirty_cards;
    total.remembered_slots += result_.remembered_slots;
    total.ran_out_of_space |= old_.ran_out();
  }

 private:
  Fate FateOf(RawRef ref) const { return fates_[ref >> fate_shift_]; }
  static bool IsClaimed(Header header) { return header.is_forwarded() || header.is_flagged(); }
  static RawRef PlaceOf(RawRef ref, Header claimed) { return claimed.is_forwarded() ? claimed.forwardee() : ref; }

  // On failure `header` becomes the winner's claim.
  bool Claim(uintptr_t object, Header& header, Header claim) const {
    if (!alone()) return claim.TryReplace(object, header);
    claim.StoreIn(object);
    return true;
  }

  // A lone dirty card is several cache misses in a row, so those of a batch are overlapped.
  void ScanRuns() {
    const std::span runs(runs_, std::exchange(run_count_, 0));
    for (DirtyRun& run : runs) {
      const uintptr_t humongous = space_.RegionAt(run.low).humongous;
      run.first_object = humongous != 0 ? humongous : space_.cards().ObjectCovering(run.low);
      __builtin_prefetch(FieldAt<void>(run.first_object, 0));
      for (size_t line = 0; line < kCardBytes; line += kCacheLineBytes)
        __builtin_prefetch(FieldAt<void>(run.low, line));
    }
    for (const DirtyRun& run : runs) ScanObjectsOf(run);
  }

  // A Reference that is old already holds a young referent strongly.
  void ScanObjectsOf(DirtyRun run) {
    auto [low, high, object] = run;
    const Region& region = space_.RegionAt(low);
    result_.dirty_cards += AlignUp(high - low, kCardBytes) / kCardBytes;
    do {
      const Header header = Header::Of(object);
      if (!header.is_filler() && (region.unswept_top == 0 || !space_.IsKnownDead(object))) {
        ForEachRunBetween(object, header.klass(), low, high, [&](RawRef* begin, RawRef* end) { ScanRun(begin, end); });
      }
      object += BytesInPlace(object, header);
    } while (object < high && region.humongous == 0);
  }

  [[gnu::noinline]] void RememberIfOld(const RawRef* slot, RawRef target) {
    if (space_.cards().ValueAt(AddressOf(slot)) == heap::kYoungCard) return;
    if (shared_.orders.remembered->MustRemember(slot, target)) incoming_.push_back({slot, target});
  }

  [[gnu::noinline]] RawRef KeepInPlace(RawRef ref) {
    const uintptr_t object = AddressOf(ref);
    Header header = Header::Of(object);
    if (IsClaimed(header) || !Claim(object, header, header.WithFlag(true))) return PlaceOf(ref, header);
    kept_.push_back(object);
    ScanObject(object, header.klass());
    return ref;
  }

  // Returns a destination that has room, or null.
  [[gnu::noinline]] Destination* MakeRoom(bool stays_young, size_t bytes) {
    if (stays_young) {
      if (Region* region = shared_.survivor_regions_left-- > 0 ? space_.Acquire(RegionKind::kSurvivor) : nullptr) {
        shared_.FateOf(*region) = Fate::kSurvivor;
        RetireSurvivors();
        survivor_ = {.top = region->top, .end = space_.EndOf(*region), .start = region->top};
        return &survivor_;
      }
      tenuring_age_ = 0;
      if (old_.current().Fits(bytes)) return &old_.current();
    }
    // Nobody may walk a region's cards while its holes are being filled.
    return old_.MakeRoom(bytes, [&](const Region& region) {
      ScanDirtyCards(space_.IndexOf(region), space_.IndexOf(region) + 1);
      while (shared_.old[space_.IndexOf(region)].cards.load(std::memory_order_acquire) != OldRegion::kScanned)
        sched_yield();
    });
  }

  void RetireSurvivors() {
    if (survivor_.start == 0) return;
    result_.survivor_bytes += survivor_.top - survivor_.start;
    space_.RegionAt(survivor_.start).top = survivor_.top;
  }

  const Fate* fates_;
  int fate_shift_;
  uint32_t tenuring_age_;
  size_t largest_survivor_;
  Destination survivor_;
  PromotionRoom old_;
  Space& space_;
  Evacuation& shared_;
  EvacuationResult result_;
  DirtyRun runs_[kRunsPrefetched];
  size_t run_count_ = 0;
  std::vector<uintptr_t> kept_;
  std::vector<IncomingReference> incoming_;
};

Fate ChooseFate(Space& space, Region& young) {
  if (young.humongous == 0) return young.is_pinned() ? Fate::kStays : Fate::kMoves;
  const bool has_references = Header::Of(young.humongous).klass().shape != Shape::kPrimitiveArray;
  return has_references || space.HeadOf(young).age >= kHumongousTenuringAge ? Fate::kStaysAndTenures : Fate::kStays;
}

// Gives each region its fate. Returns those that may be freed.
std::vector<Region*> ChooseFates(Evacuation& shared, EvacuationResult& result) {
  Space& space = shared.space;
  std::vector<Region*> collected = shared.orders.old_regions;
  for (Region* region : collected) {
    shared.FateOf(*region) = Fate::kMovesAsOld;
    space.Assign(*region, RegionKind::kSurvivor, region->top);
  }
  for (Region& region : space.regions()) {
    if (region.kind == RegionKind::kOld) {
      OldRegion& old = shared.old[space.IndexOf(region)];
      old.top = region.top;
      old.salt = region.salt;
      old.cards.store(OldRegion::kUnscanned, std::memory_order_relaxed);
      const RememberedSets* remembered = shared.orders.remembered;
      if (remembered != nullptr && remembered->IsTracked(region)) shared.FateOf(region) = Fate::kTracked;
    }
    if (!region.is_young() || shared.FateOf(region) == Fate::kMovesAsOld) continue;
    collected.push_back(&region);
    const Fate fate = shared.FateOf(region) = ChooseFate(space, region);
    // It needs an old region's cards before its references are followed.
    if (fate == Fate::kStaysAndTenures) space.Assign(region, RegionKind::kOld, region.top);
    if (region.humongous == 0) result.collected_bytes += region.top - space.StartOf(region);
  }
  return collected;
}

// The parts are the roots, the classes' roots, the remembered sets and the cards.
void Trace(std::span<Evacuator> evacuators, Evacuation& shared, RootSet& roots, Parallelism parallelism) {
  const size_t classes = roots.part_count();
  const size_t first_cards = classes + 1 + shared.orders.old_regions.size();
  const size_t part_count = first_cards + (AlignUp(shared.old.size(), kRegionsPerPart) / kRegionsPerPart);
  Evacuator::Share(evacuators, parallelism, part_count, [&](Evacuator& evacuator, size_t part) {
    const auto follow = [&](RefSlot& root) { evacuator.FollowRoot(root); };
    if (part < classes) return roots.VisitStrong(part, follow);
    if (part == classes) return VisitClassRoots(follow);
    if (part < first_cards) {
      return evacuator.ScanRemembered(
          shared.orders.remembered->SlotsOf(*shared.orders.old_regions[part - classes - 1]));
    }
    const size_t first = (part - first_cards) * kRegionsPerPart;
    evacuator.ScanDirtyCards(first, std::min(first + kRegionsPerPart, shared.old.size()));
  });
  Evacuator::Settle(evacuators, parallelism, shared.space, roots);
}

}  // namespace

EvacuationResult Evacuate(Space& space, RootSet& roots, const EvacuationOrders& orders, Parallelism parallelism) {
  Evacuation shared{
      .space = space,
      .orders = orders,
      .fates = std::vector<Fate>(space.granule_count()),
      .old = std::vector<OldRegion>(space.regions().size()),
      .survivor_regions_left = static_cast<ptrdiff_t>(orders.limits.survivor_bytes >> space.region_shift()),
  };
  EvacuationResult result;
  const std::vector<Region*> collected = ChooseFates(shared, result);

  std::vector<Evacuator> evacuators;
  evacuators.reserve(parallelism.workers);
  for (int i = 0; i < parallelism.workers; ++i) evacuators.emplace_back(shared, WorkerAt(parallelism.crew, i));
  Trace(evacuators, shared, roots, parallelism);

  for (const Region* region : orders.old_regions) orders.remembered->Untrack(*region);
  std::vector<bool> kept(space.regions().size());
  for (Evacuator& evacuator : evacuators) evacuator.Finish(result, kept);
  for (Region* region : collected) {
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
