#include "src/compiler/code/runtime_calls.h"

#include <vector>

#include "src/compiler/kernels/kernels.h"
#include "src/gc/access.h"
#include "src/gc/heap.h"
#include "src/interpreter/arithmetic.h"
#include "src/runtime/allocation.h"
#include "src/runtime/calls.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/initialization.h"
#include "src/runtime/member_lookup.h"
#include "src/threads/monitors.h"
#include "src/threads/scheduler.h"

namespace heddle::compiler::calls {
namespace {

Klass& KlassAt(uint64_t id) { return *reinterpret_cast<Klass*>(uintptr_t{static_cast<ClassId>(id)}); }
Klass& ClassOf(RawRef object) { return *KlassOf(Ref::FromBits(object)); }

bool AreAllStorable(Thread& self, Ref source, int32_t from, int32_t count, const Klass& component) {
  for (int32_t i = from; i < from + count; ++i) {
    const Ref element = heap::LoadElement<Ref>(self, source, i);
    if (element && !IsInstance(element, component)) return false;
  }
  return true;
}

}  // namespace

void ThrowNull(Thread& self) {
  const HandleScope scope(self);
  ThrowNullPointer(self);
}

void ThrowDivision(Thread& self) {
  const HandleScope scope(self);
  ThrowDivisionByZero(self);
}

void ThrowIndex(Thread& self, int32_t index, int32_t length) {
  const HandleScope scope(self);
  ThrowArrayIndex(self, index, length);
}

void ThrowCast(Thread& self, RawRef object, ClassId target) {
  const HandleScope scope(self);
  ThrowClassCast(self, ClassOf(object), KlassAt(target));
}

void ThrowStore(Thread& self, RawRef value) {
  const HandleScope scope(self);
  ThrowArrayStore(self, ClassOf(value));
}

Slot NewObject(Thread& self, ClassId klass) {
  const HandleScope scope(self);
  return ToSlot(NewInstance(self, KlassAt(klass)));
}

Slot NewArrayOf(Thread& self, ClassId klass, int32_t length) {
  const HandleScope scope(self);
  return ToSlot(NewArray(self, KlassAt(klass), length));
}

Slot NewArrays(Thread& self, ClassId klass, int32_t dimensions) {
  const HandleScope scope(self);
  const auto* first = reinterpret_cast<const int32_t*>(self.extra_arguments);
  const std::vector<int32_t> lengths(first, first + dimensions);
  return ToSlot(NewMultiArray(self, KlassAt(klass), lengths));
}

Method* SelectForCall(Thread& self, RawRef receiver, Method* method) {
  const HandleScope scope(self);
  return SelectOrThrow(self, ClassOf(receiver), *method);
}

Slot Poll(Thread& self, uint64_t /*unused*/) {
  self.Poll();
  return 0;
}

Slot AllocateObject(Thread& self, uint64_t klass) { return NewObject(self, klass); }

Slot AllocateArray(Thread& self, uint64_t length_and_klass) {
  return NewArrayOf(self, static_cast<ClassId>(length_and_klass), static_cast<int32_t>(length_and_klass >> 32));
}

Slot Lock(Thread& self, uint64_t object) {
  const HandleScope scope(self);
  EnterMonitor(self, self.Keep(FromSlot<Ref>(object)));
  return 0;
}

Slot Shade(Thread& self, uint64_t object) {
  heap::Shade(self, object);
  return 0;
}

Slot SelectInterface(Thread& self, uint64_t klass) {
  return reinterpret_cast<Slot>(
      SelectInterfaceMethod(KlassAt(klass), *reinterpret_cast<Method*>(self.extra_arguments[0])));
}

int64_t TryLock(Thread& self, RawRef object) { return TryEnterMonitor(self, Ref::FromBits(object)) ? 1 : 0; }

void Unlock(Thread& self, RawRef object) {
  if (!TryExitMonitor(self, Ref::FromBits(object))) ExitMonitor(self, Ref::FromBits(object));
}

int64_t MayUseClass(Thread& self, ClassId klass) { return IsUsable(self, KlassAt(klass)) ? 1 : 0; }
int64_t IdentityHash(RawRef object) { return object == 0 ? 0 : heap::IdentityHash(Ref::FromBits(object)); }

Slot FloatRemainder(Slot dividend, Slot divisor) {
  return ToSlot(java::Remainder(FromSlot<float>(dividend), FromSlot<float>(divisor)));
}

Slot DoubleRemainder(Slot dividend, Slot divisor) {
  return ToSlot(java::Remainder(FromSlot<double>(dividend), FromSlot<double>(divisor)));
}

int64_t NanoTime() { return scheduler->MonotonicNanos(); }

int64_t TryArrayCopy(Thread& self, RawRef source, int32_t source_index, RawRef target, int32_t target_index,
                     int32_t length) {
  if (source == 0 || target == 0 || (source_index | target_index | length) < 0) return 0;
  const Klass& from = ClassOf(source);
  const Klass& to = ClassOf(target);
  if (!from.is_array() || from.element_kind != to.element_kind) return 0;
  const Ref array = Ref::FromBits(source);
  if (length > LengthOf(array) - source_index || length > LengthOf(Ref::FromBits(target)) - target_index) return 0;
  const Kind kind = from.element_kind;
  if (kind != Kind::kReference) {
    kernels::CopyBytes(source, static_cast<int64_t>(ElementOffset(kind, source_index)), target,
                       static_cast<int64_t>(ElementOffset(kind, target_index)), int64_t{length} << from.element_shift);
    return 1;
  }
  if (!from.IsSubtypeOf(to) && !AreAllStorable(self, array, source_index, length, *to.component)) return 0;
  kernels::CopyReferences(self, source, source_index, target, target_index, length);
  return 1;
}

}  // namespace heddle::compiler::calls
