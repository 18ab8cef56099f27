// The one door to the heap. Every access to a Java field or element states its mode and comes through here, where it
// gets its ordering, the collector's barriers and the observer's hook.
//
// T is Ref or a primitive's C++ type: bool, int8_t, uint16_t, int16_t, int32_t, int64_t, float, double. For a primitive
// a null holder makes the offset an absolute address. No function here checks for null or bounds, or reaches a
// safepoint.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "src/gc/barriers.h"
#include "src/memory-model/access_mode.h"
#include "src/memory-model/atomics.h"
#include "src/object/header.h"
#include "src/object/ref.h"
#include "src/object/slot.h"
#include "src/threads/thread.h"

namespace heddle::heap {

template <typename T>
T Load(Thread& /*self*/, Ref holder, size_t offset, AccessMode mode = AccessMode::kPlain) {
  if constexpr (std::is_same_v<T, Ref>) {
    return Ref::FromBits(atomics::Load<uint32_t>(holder.At(offset), AccessMode::kAcquire));
  } else if constexpr (std::is_same_v<T, bool>) {
    return atomics::Load<uint8_t>(holder.At(offset), mode) != 0;
  } else {
    return atomics::Load<T>(holder.At(offset), mode);
  }
}

template <typename T>
void Store(Thread& self, Ref holder, size_t offset, std::type_identity_t<T> value,
           AccessMode mode = AccessMode::kPlain) {
  if constexpr (std::is_same_v<T, Ref>) {
    // At least a release, which is free on x86 and gives final fields their freeze.
    atomics::Store(holder.At(offset), value.bits(), mode == AccessMode::kVolatile ? mode : AccessMode::kRelease);
    AfterReferenceStore(self, holder.At(offset), value);
  } else {
    atomics::Store(holder.At(offset), value, mode);
  }
}

// The same for a kind that is known only at run time.
Slot LoadKind(Thread& self, Kind kind, Ref holder, size_t offset, AccessMode mode = AccessMode::kPlain);
void StoreKind(Thread& self, Kind kind, Ref holder, size_t offset, Slot value, AccessMode mode = AccessMode::kPlain);

template <typename T>
constexpr size_t OffsetOfElement(size_t index) {
  constexpr size_t kBytes = std::is_same_v<T, Ref> ? sizeof(RefSlot) : sizeof(T);
  return FirstElementOffset(kBytes) + (index * kBytes);
}

template <typename T>
T LoadElement(Thread& self, Ref array, size_t index) {
  return Load<T>(self, array, OffsetOfElement<T>(index));
}

// Makes no store check.
template <typename T>
void StoreElement(Thread& self, Ref array, size_t index, std::type_identity_t<T> value) {
  Store<T>(self, array, OffsetOfElement<T>(index), value);
}

// A native address that the VM keeps in a long field.
template <typename T>
T* LoadPointer(Thread& self, Ref holder, size_t offset) {
  return reinterpret_cast<T*>(Load<int64_t>(self, holder, offset, AccessMode::kAcquire));
}

inline void StorePointer(Thread& self, Ref holder, size_t offset, const void* pointer) {
  Store<int64_t>(self, holder, offset, reinterpret_cast<int64_t>(pointer), AccessMode::kRelease);
}

// Copies elements between two arrays of one kind, which may overlap. No element is torn. Makes no store check.
void CopyElements(Thread& self, Kind kind, Ref source, size_t source_index, Ref target, size_t target_index,
                  size_t count);

// Between a primitive array and native memory.
void ReadElements(Thread& self, Kind kind, Ref array, size_t index, size_t count, void* out);
void WriteElements(Thread& self, Kind kind, Ref array, size_t index, size_t count, const void* in);

}  // namespace heddle::heap
