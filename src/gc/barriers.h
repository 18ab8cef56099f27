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

// Just below the cards lies a summary: a byte for each block of the heap, which is dirty if any of its cards may be.
inline constexpr int kCardBlockShift = 18;
inline constexpr size_t kCardBlocks = (kHeapStart + kLargestHeap) >> kCardBlockShift;
inline constexpr size_t kCardSummaryBias = (kHeapStart >> kCardShift) - kCardBlocks;

inline uint8_t* CardSummaryOf(uint8_t* card_table, uintptr_t address) {
  return card_table + kCardSummaryBias + (address >> kCardBlockShift);
}

// Fixed once the heap is initialised.
struct BarrierDescription {
  // After a reference is stored, do what AfterReferenceStore does. No safepoint may come between the two.
  bool marks_cards = true;
  // Before a reference is overwritten, do what BeforeReferenceStore does, and after a Reference's referent is loaded
  // for use, what KeepAlive does. No safepoint may come between the barrier and the access.
  bool keeps_snapshot = false;
  int region_shift = 20;
};

inline constinit BarrierDescription barriers;

inline bool IsMarking(const ThreadContext& self) { return __builtin_expect(self.snapshot_log != nullptr, 0) != 0; }

// The slow path of the next two. `bits` are those of a reference, which may be null.
[[gnu::cold, clang::preserve_most]] void Shade(const ThreadContext& self, uint32_t bits);

// Call it on what is read from a weak reference or a weak root, which a running marking might otherwise count as dead.
inline void KeepAlive(const ThreadContext& self, Ref object) {
  if (IsMarking(self)) Shade(self, object.bits());
}

// A marking finds all that was reachable when it began, so it must be shown each reference before that is lost.
inline void BeforeReferenceStore(const ThreadContext& self, const void* slot) {
  if (IsMarking(self)) Shade(self, __atomic_load_n(static_cast<const uint32_t*>(slot), __ATOMIC_RELAXED));
}

inline void DirtyIfClean(uint8_t* card_table, uintptr_t address) {
  uint8_t* card = card_table + (address >> kCardShift);
  if (__atomic_load_n(card, __ATOMIC_RELAXED) != kCleanCard) return;
  __atomic_store_n(card, kDirtyCard, __ATOMIC_RELAXED);
  __atomic_store_n(CardSummaryOf(card_table, address), kDirtyCard, __ATOMIC_RELEASE);
}

// It needs no fence: cards are read only while the world is stopped.
inline void AfterReferenceStore(const ThreadContext& self, const void* slot, Ref value) {
  const auto address = reinterpret_cast<uintptr_t>(slot);
  if (((address ^ value.address()) >> barriers.region_shift) == 0 || !value) return;
  DirtyIfClean(self.card_table, address);
}

}  // namespace heddle::heap
