// The heap's memory, cut into equal regions, with its side tables. It holds no policy.
//
// Regions are handed out lowest first, so eden reuses the same pages and a small program touches few. A young region is
// only ever traced, never walked, so it may hold gaps and garbage. An ordinary old region can be walked up to its top.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "src/base/mutex.h"
#include "src/gc/card_table.h"
#include "src/gc/mapping.h"
#include "src/gc/mark_bitmap.h"
#include "src/gc/object_layout.h"

namespace heddle::gc {

enum class RegionKind : uint8_t {
  kFree,
  kReserved,  // Being zeroed for a humongous object. Collections leave it alone.
  kEden,
  kSurvivor,
  kOld,
};

// Fillers in one old region that promotions may overwrite. Each holds the address of the next.
struct HoleList {
  // A smaller hole would cost more to open than its few objects cost to copy.
  static constexpr size_t kSmallestHole = 256;

  static size_t BytesOf(uintptr_t hole) { return BytesInPlace(hole, Header::Of(hole)); }

  bool empty() const { return first == 0; }
  void Push(uintptr_t hole) {
    *FieldAt<uintptr_t>(hole, kHeaderBytes) = std::exchange(first, hole);
    bytes += BytesOf(hole);
  }
  uintptr_t Pop() {
    bytes -= BytesOf(first);
    return std::exchange(first, *FieldAt<uintptr_t>(first, kHeaderBytes));
  }

  uintptr_t first = 0;
  size_t bytes = 0;
};

// All zero while it has never been used.
struct Region {
  bool is_young() const { return kind == RegionKind::kEden || kind == RegionKind::kSurvivor; }
  bool holds_objects() const { return is_young() || kind == RegionKind::kOld; }
  bool is_pinned() const { return pins.load(std::memory_order_relaxed) != 0; }

  uintptr_t top;        // Objects lie below it.
  uintptr_t humongous;  // The one object that lies here, and perhaps in the regions around; 0 in an ordinary region.
  // In an old region, from the start of a concurrent marking to the region's sweep: the marking decides on what lies
  // below this. Otherwise 0.
  uintptr_t snapshot_top;
  uintptr_t unswept_top;  // The same, but only once the marking has ended: an unmarked object below it is dead.
  size_t live_bytes;      // As of the last concurrent marking.
  HoleList holes;
  uint32_t salt;  // Differs each time the region is handed out, and so do the hashes of its addresses.
  std::atomic<uint32_t> pins;
  RegionKind kind;
  uint8_t age;    // Of a young humongous object, in its first region.
  bool is_dirty;  // It was not all zero when it was handed out. A free one takes memory if and only if this is set.
};

class Space {
 public:
  // `bytes` is a multiple of the region size.
  Space(size_t bytes, int region_shift);

  bool is_mapped() const;
  CardTable& cards() { return cards_; }
  MarkBitmap& marks() { return marks_; }
  int region_shift() const { return region_shift_; }
  size_t region_bytes() const { return size_t{1} << region_shift_; }
  size_t max_bytes() const { return region_count_ << region_shift_; }
  bool IsHumongous(size_t bytes) const { return bytes > region_bytes() / 2; }
  // How many regions a humongous object takes, with room for its hash.
  size_t RegionsFor(size_t body_bytes) const {
    return AlignUp(body_bytes + kHashBytes, region_bytes()) >> region_shift_;
  }

  size_t IndexOf(const Region& region) const { return &region - &regions_[0]; }
  size_t IndexAt(uintptr_t address) const { return (address - kHeapStart) >> region_shift_; }
  // For tables with an entry for each region's worth of addresses, from 0 on, in which null needs no test of its own.
  size_t granule_count() const { return (kHeapStart + max_bytes()) >> region_shift_; }
  size_t GranuleOf(const Region& region) const { return StartOf(region) >> region_shift_; }
  Region& RegionAt(uintptr_t address) const { return regions_[IndexAt(address)]; }
  uintptr_t StartOf(const Region& region) const { return kHeapStart + (IndexOf(region) << region_shift_); }
  uintptr_t EndOf(const Region& region) const { return StartOf(region) + region_bytes(); }
  // The region that speaks for this one: itself, or the first of its humongous object.
  Region& HeadOf(Region& region) const { return region.humongous == 0 ? region : RegionAt(region.humongous); }
  // Every region that has ever been used. While the world is stopped.
  std::span<Region> regions() const { return {&regions_[0], extent_.load(std::memory_order_relaxed)}; }
  size_t EdenBytes() const;
  // Whether a concurrent marking has found the object dead, and its region is not swept yet.
  bool IsKnownDead(uintptr_t object) const {
    return object < RegionAt(object).unswept_top && !marks_.IsMarked(RefTo(object));
  }

  // These are thread-safe.
  size_t free_bytes() const { return free_count_.load(std::memory_order_relaxed) << region_shift_; }
  size_t hole_bytes() const { return hole_bytes_.load(std::memory_order_relaxed); }
  size_t committed_bytes() const { return committed_count_.load(std::memory_order_relaxed) << region_shift_; }
  size_t UsedBytes();
  // An eden region counts as full from the start, and any other as empty. Null if none is free.
  Region* Acquire(RegionKind kind);
  // An old region with room at its top, or else a new one. Null if there is neither.
  Region* AcquireForPromotion();
  // A region has at most one list of holes on offer. TakeHoles returns an empty list only if there is no other.
  void OfferHoles(Region& region, HoleList holes);
  HoleList TakeHoles();
  void WithdrawHoles(Region& region);
  // Gives the memory of the highest free region back to the system, if more than `kept_bytes` is committed.
  bool UncommitOneBeyond(size_t kept_bytes);
  // Reserves adjacent regions for a humongous object and returns its address, or 0. Publish makes it young.
  uintptr_t ReserveHumongous(size_t bytes);
  void PublishHumongous(uintptr_t object, size_t bytes);
  // Zeroes memory that the caller has been given, unless it is fresh from the kernel.
  void Zero(uintptr_t start, size_t bytes) const;

  // These are for a collection's serial steps.
  void Release(Region& region);
  // Also resets the region's cards, and keeps its salt.
  void Assign(Region& region, RegionKind kind, uintptr_t top);
  void AssignHumongous(uintptr_t object, size_t body_bytes, RegionKind kind);
  // Lets later promotions fill the rest of an old region. Its top moves up to a card's edge, so that a worker which
  // cleans the cards below the top shares no card with one that promotes above it.
  void OfferForPromotion(Region& region);
  bool IsOfferedForPromotion(const Region& region);
  // And all holes.
  void WithdrawPromotionOffers();
  // Keeps eden out of the lowest free regions while it has others. They have been used before, so it is the mutators
  // and not the pause that meet the page faults of a growing heap.
  void SetAsideForCopies(size_t bytes);

  // Makes dead space in an old region walkable.
  void Fill(uintptr_t start, uintptr_t end);

  // Thread-safe. It follows from the object's address until that changes.
  int32_t IdentityHash(uintptr_t object) const;
  // Finishes a copy whose body is in place: appends or carries over the hash, and returns the header for the copy.
  Header MoveHash(uintptr_t from, uintptr_t to, size_t body_bytes, Header header) const {
    if (header.hash_state() == HashState::kUnhashed) [[likely]]
      return header;
    const bool appended = header.hash_state() == HashState::kAppended;
    *FieldAt<int32_t>(to, body_bytes) = appended ? *FieldAt<int32_t>(from, body_bytes) : HashOfAddress(from);
    return header.WithHashState(HashState::kAppended);
  }

 private:
  int32_t HashOfAddress(uintptr_t object) const;
  Region* TakeFreeRun(size_t count, RegionKind kind, size_t& lowest) HEDDLE_REQUIRES(mutex_);
  HoleList WithdrawHolesLocked(Region& region) HEDDLE_REQUIRES(mutex_);
  void AssignLocked(Region& region, RegionKind kind, uintptr_t top) HEDDLE_REQUIRES(mutex_);

  const int region_shift_;
  const size_t region_count_;
  Mapping memory_;
  SideTable<Region> regions_;
  CardTable cards_;
  MarkBitmap marks_;

  Mutex mutex_;
  std::atomic<size_t> free_count_;
  std::atomic<size_t> extent_ = 0;
  std::atomic<size_t> committed_count_ = 0;
  std::atomic<size_t> hole_bytes_ = 0;
  size_t lowest_for_eden_ HEDDLE_GUARDED_BY(mutex_) = 0;
  size_t lowest_free_ HEDDLE_GUARDED_BY(mutex_) = 0;  // No free region lies below it.
  uint32_t last_salt_ HEDDLE_GUARDED_BY(mutex_) = 0;
  std::vector<Region*> promotion_offers_ HEDDLE_GUARDED_BY(mutex_);
  size_t lowest_with_holes_ HEDDLE_GUARDED_BY(mutex_) = 0;  // No region below it has any on offer.
};

}  // namespace heddle::gc
