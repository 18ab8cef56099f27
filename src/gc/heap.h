// The heap, as the rest of the VM sees it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "src/object/header.h"
#include "src/object/klass.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle::heap {

// Maps the heap by the flags. Call before the first thread attaches. False on failure, with the cause in `error`.
bool Initialize(std::string& error);

// `bytes` of zeroed memory from a new buffer or region, collecting if need be; 0 if the heap is full.
uintptr_t AllocateSlow(Thread& self, size_t bytes);

// From the thread's buffer; 0 if it has no room. Reaches no safepoint.
inline uintptr_t TryBump(Thread& self, size_t bytes) {
  const uintptr_t address = self.tlab_top;
  if (bytes > self.tlab_end - address) [[unlikely]]
    return 0;
  self.tlab_top = address + bytes;
  return address;
}

inline Ref FormatObject(uintptr_t address, const Klass& klass) {
  const Ref object = Ref::FromAddress(address);
  *object.At<uint32_t>(kClassWordOffset) = klass.id();
  return object;
}

inline Ref FormatArray(uintptr_t address, const Klass& klass, int32_t length) {
  const Ref array = FormatObject(address, klass);
  *array.At<int32_t>(kArrayLengthOffset) = length;
  return array;
}

// A safepoint. Stores into the new object need no barrier until the next one. See also src/runtime/allocation.h.
inline uintptr_t Allocate(Thread& self, size_t bytes) {
  InvalidateRefs();
  const uintptr_t address = TryBump(self, bytes);
  return address != 0 ? address : AllocateSlow(self, bytes);
}

// Collects the whole heap and publishes the pending references.
void CollectFully(Thread& self);
// The same, and it clears every soft reference that it may.
void CollectAsLastResort(Thread& self);
// Sees to it that the whole heap is marked soon, so that dead classes are found. A safepoint. `cause` is for the log,
// and must live for good.
void RequestMarking(Thread& self, const char* cause);

// Reaches no safepoint. Never 0 and never negative.
int32_t IdentityHash(Ref object);

// The object does not move between these calls, which nest.
void Pin(Ref object);
void Unpin(Ref object);

size_t UsedBytes();
size_t CommittedBytes();
size_t MaxBytes();

// The pauses of one kind so far, under the name that the management beans give it.
struct PauseTotals {
  const char* name;
  uint64_t count = 0;
  int64_t nanos = 0;
};
// For a running thread, until its next safepoint. The kinds never change.
std::span<const PauseTotals> Pauses();

// Since the last call of CollectFully, or since the heap was made.
int64_t NanosSinceCollectFully();

}  // namespace heddle::heap
