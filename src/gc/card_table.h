// One byte for each 512 bytes of heap. Every reference from an old object to a young one lies on a dirty card.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/base/function_ref.h"
#include "src/gc/barriers.h"
#include "src/gc/mapping.h"
#include "src/gc/object_layout.h"

namespace heddle::gc {

inline constexpr size_t kCardBytes = size_t{1} << heap::kCardShift;

class CardTable {
 public:
  explicit CardTable(size_t heap_bytes);

  bool is_mapped() const { return cards_.data() != nullptr && covering_.data() != nullptr; }
  // Indexed by an address shifted right.
  uint8_t* biased() const { return biased_; }
  uint8_t ValueAt(uintptr_t address) const { return __atomic_load_n(CardOf(address), __ATOMIC_RELAXED); }

  bool IsSummaryDirty(uintptr_t address) const {
    return __atomic_load_n(heap::CardSummaryOf(biased_, address), __ATOMIC_RELAXED) != heap::kCleanCard;
  }

  void Paint(uintptr_t start, size_t bytes, uint8_t value);
  // Makes the next young collection look at `slot`, unless that is young itself.
  void Remember(const RawRef* slot) const { heap::DirtyIfClean(biased_, AddressOf(slot)); }

  // Cleans each run of dirty cards in a range that starts on a region, and then calls `visit(low, high)` for it.
  void TakeDirtyRuns(uintptr_t start, uintptr_t end, FunctionRef<void(uintptr_t, uintptr_t)> visit);

  // Every object and filler in an ordinary old region is recorded, so that a walk can start at any card.
  void RecordObject(uintptr_t object, size_t bytes) {
    for (uintptr_t card = AlignUp(object, kCardBytes); card < object + bytes; card += kCardBytes) {
      covering_[IndexOf(card)] = RefTo(object);
    }
  }
  // The object that holds the first byte of the card that `address` lies on.
  uintptr_t ObjectCovering(uintptr_t address) const { return AddressOf(covering_[IndexOf(address)]); }
  void PrefetchObjectCovering(uintptr_t address) const { __builtin_prefetch(&covering_[IndexOf(address)]); }

 private:
  void TakeDirtyRunsOfBlock(uintptr_t start, uintptr_t end, FunctionRef<void(uintptr_t, uintptr_t)> visit);
  static size_t IndexOf(uintptr_t address) { return (address - kHeapStart) >> heap::kCardShift; }
  uint8_t* CardOf(uintptr_t address) const { return biased_ + (address >> heap::kCardShift); }

  SideTable<uint8_t> cards_;
  SideTable<RawRef> covering_;
  uint8_t* const biased_;
};

}  // namespace heddle::gc
