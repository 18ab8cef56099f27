// The collector's barriers, as code for the runtime and as a description for the compiler.
#pragma once

#include <cstdint>

#include "src/frames/thread_context.h"
#include "src/object/ref.h"

namespace heddle::heap {

inline constexpr int kCardShift = 9;
inline constexpr uint8_t kCleanCard = 0;
inline constexpr uint8_t kDirtyCard = 1;
inline constexpr uint8_t kYoungCard = 2;  // Not clean, so stores into young objects write no card.

// Fixed once the heap is initialised.
struct BarrierDescription {
  // After a reference is stored, do what AfterReferenceStore does. No safepoint may come between the two.
  bool marks_cards = true;
  int region_shift = 20;
};

inline constinit BarrierDescription barriers;

inline void DirtyIfClean(uint8_t* card) {
  if (__atomic_load_n(card, __ATOMIC_RELAXED) == kCleanCard) __atomic_store_n(card, kDirtyCard, __ATOMIC_RELAXED);
}

// It needs no fence: cards are read only while the world is stopped.
inline void AfterReferenceStore(const ThreadContext& self, const void* slot, Ref value) {
  const auto address = reinterpret_cast<uintptr_t>(slot);
  if (((address ^ value.address()) >> barriers.region_shift) == 0 || !value) return;
  DirtyIfClean(self.card_table + (address >> kCardShift));
}

}  // namespace heddle::heap
