#include "src/gc/access.h"

#include <cstring>

#include "src/base/check.h"
#include "src/object/well_known.h"

namespace heddle::heap {
namespace {

// Bulk copies use memmove, whose moves are whole multiples of an aligned element. ThreadSanitizer would report the
// races with it that Java allows, and an observer wants every element, so for those two the copy is made by elements.
bool CopiesByElement() { return __has_feature(thread_sanitizer) || IsObserved(); }

// Calls `visit.operator()<T>()` with the C++ type of `kind`.
template <typename Visitor>
[[gnu::always_inline]] inline Slot WithType(Kind kind, Visitor visit) {
  switch (kind) {
    case Kind::kBoolean:
      return visit.template operator()<bool>();
    case Kind::kByte:
      return visit.template operator()<int8_t>();
    case Kind::kChar:
      return visit.template operator()<uint16_t>();
    case Kind::kShort:
      return visit.template operator()<int16_t>();
    case Kind::kInt:
      return visit.template operator()<int32_t>();
    case Kind::kLong:
      return visit.template operator()<int64_t>();
    case Kind::kFloat:
      return visit.template operator()<float>();
    case Kind::kDouble:
      return visit.template operator()<double>();
    case Kind::kReference:
      return visit.template operator()<Ref>();
    case Kind::kVoid:
      break;
  }
  Fatal("a heap access has no type");
}

template <typename T>
Slot Perform(Thread& self, const Access& access) {
  void* at = access.holder.At(access.offset);
  const T operand = FromSlot<T>(access.operand);
  switch (access.operation) {
    case Operation::kLoad:
      return ToSlot(unobserved::Load<T>(at, access.mode));
    case Operation::kStore:
      unobserved::Store(self, at, operand, access.mode);
      return 0;
    case Operation::kCompareExchange:
      return ToSlot(unobserved::CompareExchange(self, at, FromSlot<T>(access.expected), operand));
    case Operation::kExchange:
      return ToSlot(unobserved::Exchange(self, at, operand));
    case Operation::kFetchAdd:
      if constexpr (std::is_integral_v<T>) return ToSlot(atomics::FetchAdd(at, operand));
  }
  Fatal("only an integer can be added to atomically");
}

struct Place {
  std::byte* address() const { return holder.At(offset); }

  Ref holder;
  size_t offset;
};

Place NativePlace(const void* address) { return {Ref(), reinterpret_cast<size_t>(address)}; }

[[gnu::noinline]] void CopyOneByOne(Thread& self, Kind kind, Place from, Place to, size_t bytes) {
  const size_t step = InfoOf(kind).bytes;
  const bool backwards = to.address() > from.address();
  for (size_t done = 0; done < bytes; done += step) {
    const size_t at = backwards ? bytes - step - done : done;
    StoreKind(self, kind, to.holder, to.offset + at, LoadKind(self, kind, from.holder, from.offset + at));
  }
}

// The widest integer kind that all of these numbers are multiples of.
Kind WidestUnit(size_t numbers) {
  if (numbers % 8 == 0) return Kind::kLong;
  if (numbers % 4 == 0) return Kind::kInt;
  return numbers % 2 == 0 ? Kind::kShort : Kind::kByte;
}

// Both barriers. All cards of an object are young or none is, and a marking has no use for a young object's slots.
void BeforeReferenceCopy(Thread& self, uintptr_t start, size_t bytes) {
  if (__atomic_load_n(self.card_table + (start >> kCardShift), __ATOMIC_RELAXED) == kYoungCard) return;
  for (uintptr_t card = start >> kCardShift; card <= (start + bytes - 1) >> kCardShift; ++card) {
    DirtyIfClean(self.card_table, card << kCardShift);
  }
  if (!IsMarking(self)) return;
  for (uintptr_t slot = start; slot < start + bytes; slot += sizeof(RefSlot)) {
    BeforeReferenceStore(self, reinterpret_cast<const void*>(slot));
  }
}

void Copy(Thread& self, Kind kind, Place from, Place to, size_t bytes) {
  if (bytes == 0) return;
  if (CopiesByElement()) return CopyOneByOne(self, kind, from, to, bytes);
  // No safepoint comes between the two, so the cards may go first and the move can be a tail call.
  if (kind == Kind::kReference) BeforeReferenceCopy(self, reinterpret_cast<uintptr_t>(to.address()), bytes);
  std::memmove(to.address(), from.address(), bytes);
}

}  // namespace

Slot ObservedAccess(Thread& self, const Access& access) {
  access_observer->BeforeAccess(self, access);
  const Slot found = WithType(access.kind, [&]<typename T> { return Perform<T>(self, access); });
  return access_observer->AfterAccess(self, access, found);
}

[[clang::preserve_most]] Slot ObservedLoad(Thread& self, Kind kind, Ref holder, size_t offset, AccessMode mode) {
  return ObservedAccess(self, {Operation::kLoad, kind, mode, holder, offset});
}

[[clang::preserve_most]] void ObservedStore(Thread& self, Kind kind, Ref holder, size_t offset, Slot value,
                                            AccessMode mode) {
  ObservedAccess(self, {Operation::kStore, kind, mode, holder, offset, value});
}

Slot LoadKind(Thread& self, Kind kind, Ref holder, size_t offset, AccessMode mode) {
  return WithType(kind, [&]<typename T> { return ToSlot(Load<T>(self, holder, offset, mode)); });
}

void StoreKind(Thread& self, Kind kind, Ref holder, size_t offset, Slot value, AccessMode mode) {
  WithType(kind, [&]<typename T> {
    Store<T>(self, holder, offset, FromSlot<T>(value), mode);
    return Slot{0};
  });
}

Ref LoadReferent(Thread& self, Ref reference) {
  const Ref referent = Load<Ref>(self, reference, known_offsets.reference_referent, AccessMode::kOpaque);
  KeepAlive(self, referent);
  return referent;
}

bool RefersTo(Thread& self, Ref reference, Ref object) {
  return Load<Ref>(self, reference, known_offsets.reference_referent, AccessMode::kOpaque) == object;
}

void ClearReferent(Thread& self, Ref reference) {
  // As an int, which has no barrier.
  Store<int32_t>(self, reference, known_offsets.reference_referent, 0, AccessMode::kOpaque);
}

void CopyElements(Thread& self, Kind kind, Ref source, size_t source_index, Ref target, size_t target_index,
                  size_t count) {
  Copy(self, kind, {source, ElementOffset(kind, source_index)}, {target, ElementOffset(kind, target_index)},
       count * InfoOf(kind).bytes);
}

void ReadElements(Thread& self, Kind kind, Ref array, size_t index, size_t count, void* out) {
  Copy(self, kind, {array, ElementOffset(kind, index)}, NativePlace(out), count * InfoOf(kind).bytes);
}

void WriteElements(Thread& self, Kind kind, Ref array, size_t index, size_t count, const void* in) {
  Copy(self, kind, NativePlace(in), {array, ElementOffset(kind, index)}, count * InfoOf(kind).bytes);
}

void CopyBytes(Thread& self, Ref source, size_t source_offset, Ref target, size_t target_offset, size_t bytes) {
  Copy(self, WidestUnit(source_offset | target_offset | bytes), {source, source_offset}, {target, target_offset},
       bytes);
}

void FillBytes(Thread& self, Ref holder, size_t offset, size_t bytes, uint8_t value) {
  if (!CopiesByElement()) return void(std::memset(holder.At(offset), value, bytes));
  const Kind kind = WidestUnit(offset | bytes);
  const Slot pattern = value * (UINT64_MAX / UINT8_MAX);
  for (size_t at = 0; at < bytes; at += InfoOf(kind).bytes) StoreKind(self, kind, holder, offset + at, pattern);
}

void CopyIntoClone(Thread& self, Ref original, Ref clone) {
  const Klass& klass = *KlassOf(original);
  if (klass.is_array()) return CopyElements(self, klass.element_kind, original, 0, clone, 0, LengthOf(original));
  // By words, since the fields that the VM adds have no Field. The references follow, as what they are.
  CopyBytes(self, original, kHeaderBytes, clone, kHeaderBytes, klass.instance_bytes - kHeaderBytes);
  if (!CopiesByElement()) return;
  for (const ReferenceRun& run : klass.reference_runs) {
    CopyOneByOne(self, Kind::kReference, {original, run.offset}, {clone, run.offset}, run.count * sizeof(RefSlot));
  }
}

}  // namespace heddle::heap
