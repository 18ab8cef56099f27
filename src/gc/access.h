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

#include "src/gc/access_observer.h"
#include "src/gc/barriers.h"
#include "src/memory-model/access_mode.h"
#include "src/memory-model/atomics.h"
#include "src/object/header.h"
#include "src/object/ref.h"
#include "src/object/slot.h"
#include "src/threads/thread.h"

namespace heddle::heap {

template <typename T>
constexpr Kind KindOfType() {
  if constexpr (std::is_same_v<T, Ref>) return Kind::kReference;
  if constexpr (std::is_same_v<T, bool>) return Kind::kBoolean;
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Kind::kFloat : Kind::kDouble;
  if constexpr (sizeof(T) == 2) return std::is_signed_v<T> ? Kind::kShort : Kind::kChar;
  if constexpr (sizeof(T) == 1) return Kind::kByte;
  return sizeof(T) == 4 ? Kind::kInt : Kind::kLong;
}

// The accesses with their ordering and barriers, but without the hook. For this package only.
namespace unobserved {

template <typename T>
[[gnu::always_inline]] inline T Load(const void* at, AccessMode mode) {
  if constexpr (std::is_same_v<T, Ref>) {
    return Ref::FromBits(atomics::Load<uint32_t>(at, AccessMode::kAcquire));
  } else if constexpr (std::is_same_v<T, bool>) {
    return atomics::Load<uint8_t>(at, mode) != 0;
  } else {
    return atomics::Load<T>(at, mode);
  }
}

template <typename T>
[[gnu::always_inline]] inline void Store(Thread& self, void* at, T value, AccessMode mode) {
  if constexpr (std::is_same_v<T, Ref>) {
    BeforeReferenceStore(self, at);
    // At least a release, which is free on x86 and gives final fields their freeze.
    atomics::Store(at, value.bits(), mode == AccessMode::kVolatile ? mode : AccessMode::kRelease);
    AfterReferenceStore(self, at, value);
  } else {
    atomics::Store(at, value, mode);
  }
}

template <typename T>
T CompareExchange(Thread& self, void* at, T expected, T value) {
  if constexpr (std::is_same_v<T, Ref>) {
    const Ref found = Ref::FromBits(atomics::CompareExchange(at, expected.bits(), value.bits()));
    if (found != expected) return found;
    KeepAlive(self, found);
    AfterReferenceStore(self, at, value);
    return found;
  } else {
    return atomics::CompareExchange(at, expected, value);
  }
}

template <typename T>
T Exchange(Thread& self, void* at, T value) {
  if constexpr (std::is_same_v<T, Ref>) {
    const Ref found = Ref::FromBits(atomics::Exchange(at, value.bits()));
    KeepAlive(self, found);
    AfterReferenceStore(self, at, value);
    return found;
  } else {
    return atomics::Exchange(at, value);
  }
}

}  // namespace unobserved

// These make an access between the observer's two calls. They keep the caller's registers and take their arguments in
// registers, so the branch that leads to them costs the interpreter no spill.
[[gnu::cold, clang::preserve_most]] Slot ObservedLoad(Thread& self, Kind kind, Ref holder, size_t offset,
                                                      AccessMode mode);
[[gnu::cold, clang::preserve_most]] void ObservedStore(Thread& self, Kind kind, Ref holder, size_t offset, Slot value,
                                                       AccessMode mode);
[[gnu::cold]] Slot ObservedAccess(Thread& self, const Access& access);

inline bool IsObserved() { return __builtin_expect(access_observer != nullptr, 0) != 0; }

template <typename T>
[[gnu::always_inline]] inline T Load(Thread& self, Ref holder, size_t offset, AccessMode mode = AccessMode::kPlain) {
  if (IsObserved()) return FromSlot<T>(ObservedLoad(self, KindOfType<T>(), holder, offset, mode));
  return unobserved::Load<T>(holder.At(offset), mode);
}

template <typename T>
[[gnu::always_inline]] inline void Store(Thread& self, Ref holder, size_t offset, std::type_identity_t<T> value,
                                         AccessMode mode = AccessMode::kPlain) {
  if (IsObserved()) return ObservedStore(self, KindOfType<T>(), holder, offset, ToSlot(value), mode);
  unobserved::Store(self, holder.At(offset), value, mode);
}

// The atomic updates return the value that they found. T is an integer type, or for the first two a Ref.
template <typename T>
T CompareExchange(Thread& self, Ref holder, size_t offset, std::type_identity_t<T> expected,
                  std::type_identity_t<T> value, AccessMode mode = AccessMode::kVolatile) {
  if (!IsObserved()) return unobserved::CompareExchange(self, holder.At(offset), expected, value);
  return FromSlot<T>(ObservedAccess(
      self, {Operation::kCompareExchange, KindOfType<T>(), mode, holder, offset, ToSlot(value), ToSlot(expected)}));
}

template <typename T>
T Exchange(Thread& self, Ref holder, size_t offset, std::type_identity_t<T> value,
           AccessMode mode = AccessMode::kVolatile) {
  if (!IsObserved()) return unobserved::Exchange(self, holder.At(offset), value);
  return FromSlot<T>(
      ObservedAccess(self, {Operation::kExchange, KindOfType<T>(), mode, holder, offset, ToSlot(value)}));
}

template <typename T>
T FetchAdd(Thread& self, Ref holder, size_t offset, std::type_identity_t<T> delta,
           AccessMode mode = AccessMode::kVolatile) {
  if (!IsObserved()) return atomics::FetchAdd(holder.At(offset), delta);
  return FromSlot<T>(
      ObservedAccess(self, {Operation::kFetchAdd, KindOfType<T>(), mode, holder, offset, ToSlot(delta)}));
}

inline void Fence(Thread& self, FenceKind kind) {
  if (IsObserved()) access_observer->OnFence(self, kind);
  atomics::Fence(kind);
}

// The same for a kind that is known only at run time.
Slot LoadKind(Thread& self, Kind kind, Ref holder, size_t offset, AccessMode mode = AccessMode::kPlain);
void StoreKind(Thread& self, Kind kind, Ref holder, size_t offset, Slot value, AccessMode mode = AccessMode::kPlain);

// The referent of a java.lang.ref.Reference, which is strongly reachable from then on.
Ref LoadReferent(Thread& self, Ref reference);
// These two do not keep the referent alive.
bool RefersTo(Thread& self, Ref reference, Ref object);
void ClearReferent(Thread& self, Ref reference);

template <typename T>
constexpr size_t OffsetOfElement(size_t index) {
  constexpr size_t kBytes = std::is_same_v<T, Ref> ? sizeof(RefSlot) : sizeof(T);
  return FirstElementOffset(kBytes) + (index * kBytes);
}

template <typename T>
[[gnu::always_inline]] inline T LoadElement(Thread& self, Ref array, size_t index) {
  return Load<T>(self, array, OffsetOfElement<T>(index));
}

// Makes no store check.
template <typename T>
[[gnu::always_inline]] inline void StoreElement(Thread& self, Ref array, size_t index, std::type_identity_t<T> value) {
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

// Over primitive data, in the heap or not. The ranges may overlap, and no aligned unit of up to 8 bytes is torn.
void CopyBytes(Thread& self, Ref source, size_t source_offset, Ref target, size_t target_offset, size_t bytes);
void FillBytes(Thread& self, Ref holder, size_t offset, size_t bytes, uint8_t value);

// Copies all fields or elements into `clone`, an object of the same class and length that has seen no safepoint yet.
void CopyIntoClone(Thread& self, Ref original, Ref clone);

}  // namespace heddle::heap
