// For the old regions that are about to be evacuated: the slots in other old regions that may refer to them.
//
// Such a reference is in the set, or on a dirty card, which the next young pause scans and so adds it. The sets exist
// only between a marking and the last mixed collection after it, so the write barrier needs no queue, and no thread has
// to refine cards. They hold slots and not cards, because a card costs a walk over all its objects.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "src/base/mutex.h"
#include "src/gc/space.h"

namespace heddle::gc {

// A slot, and the salt that its region had. Once that differs the region has been reused, and the slot is none.
class RememberedSlot {
 public:
  RememberedSlot(const RawRef* slot, uint32_t salt) : bits_(AddressOf(slot) | (uint64_t{salt} << kAddressBits)) {}

  uintptr_t address() const { return bits_ & ((uint64_t{1} << kAddressBits) - 1); }
  RawRef* slot() const { return FieldAt<RawRef>(address(), 0); }
  bool HasSalt(uint32_t salt) const { return bits_ == RememberedSlot(slot(), salt).bits_; }

 private:
  static constexpr int kAddressBits = 32 + kRefShift;

  uint64_t bits_;
};

struct IncomingReference {
  const RawRef* slot;
  RawRef target;
};

class RememberedSets {
 public:
  explicit RememberedSets(Space& space);

  // These are thread-safe. A region that too much refers to stops being tracked.
  bool IsTracked(const Region& region) const {
    return tracked_[space_.GranuleOf(region)].load(std::memory_order_relaxed);
  }
  bool MustRemember(const RawRef* slot, RawRef target) const {
    return tracked_[AddressOf(target) >> space_.region_shift()].load(std::memory_order_relaxed) &&
           ((AddressOf(slot) ^ AddressOf(target)) >> space_.region_shift()) != 0;
  }
  void Add(std::span<const IncomingReference> references);

  // These are for pauses.
  void Track(const Region& region) { tracked_[space_.GranuleOf(region)] = true; }
  void Untrack(const Region& region);
  std::span<const RememberedSlot> SlotsOf(const Region& region) const { return sets_[space_.IndexOf(region)]; }

 private:
  Space& space_;
  std::vector<std::atomic<bool>> tracked_;
  Mutex mutex_;
  std::vector<std::vector<RememberedSlot>> sets_;
};

}  // namespace heddle::gc
