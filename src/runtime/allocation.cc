#include "src/runtime/allocation.h"

#include "src/gc/access.h"
#include "src/gc/heap.h"
#include "src/object/well_known.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/exceptions.h"

namespace heddle {
namespace {

constinit BootMethod register_finalizer("java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V");

uintptr_t AllocateOrThrow(Thread& self, size_t bytes) {
  const uintptr_t address = heap::Allocate(self, bytes);
  if (address == 0) [[unlikely]]
    ThrowOutOfMemory(self, "Java heap space");
  return address;
}

Ref NewNestedArrays(Thread& self, Klass& array_class, std::span<const int32_t> lengths) {
  if (lengths.size() == 1) return NewArray(self, array_class, lengths.front());
  const HandleScope scope(self);
  const Handle array = self.Keep(NewArray(self, array_class, lengths.front()));
  if (!array) return {};
  for (int32_t i = 0; i < lengths.front(); ++i) {
    const Ref element = NewNestedArrays(self, *array_class.component, lengths.subspan(1));
    if (!element) return {};
    heap::StoreElement<Ref>(self, *array, i, element);
  }
  return *array;
}

}  // namespace

Ref NewUnregisteredInstance(Thread& self, const Klass& klass) {
  const uintptr_t address = AllocateOrThrow(self, klass.instance_bytes);
  return address == 0 ? Ref() : heap::FormatObject(address, klass);
}

Ref RegisterIfFinalizable(Thread& self, Ref object) {
  if (!object || !KlassOf(object)->has_finalizer) [[likely]]
    return object;
  const HandleScope scope(self);
  const Handle kept = self.Keep(object);
  register_finalizer.Call(self, kept);
  return self.has_exception() ? Ref() : *kept;
}

Ref NewInstance(Thread& self, Klass& klass) {
  return RegisterIfFinalizable(self, NewUnregisteredInstance(self, klass));
}

bool CheckArrayLength(Thread& self, int32_t length) {
  if (length < 0) Throw(self, "java/lang/NegativeArraySizeException", "{}", length);
  return length >= 0;
}

Ref NewArray(Thread& self, Klass& array_class, int32_t length) {
  if (static_cast<uint32_t>(length) > kLongestArray) [[unlikely]] {
    if (CheckArrayLength(self, length)) ThrowOutOfMemory(self, "Requested array size exceeds VM limit");
    return {};
  }
  const uintptr_t address = AllocateOrThrow(self, ArrayBytes(array_class.element_kind, length));
  return address == 0 ? Ref() : heap::FormatArray(address, array_class, length);
}

Ref NewArray(Thread& self, Kind element, int32_t length) {
  return NewArray(self, *known_classes.array_of(element), length);
}

Ref TryNewArray(Thread& self, Kind kind, size_t length) {
  const uintptr_t address = heap::Allocate(self, ArrayBytes(kind, length));
  return address == 0 ? Ref() : heap::FormatArray(address, *known_classes.array_of(kind), static_cast<int32_t>(length));
}

Ref NewMultiArray(Thread& self, Klass& array_class, std::span<const int32_t> lengths) {
  // Even a length behind a 0, for which no array is made.
  for (const int32_t length : lengths) {
    if (!CheckArrayLength(self, length)) return {};
  }
  return NewNestedArrays(self, array_class, lengths);
}

Ref NewByteArray(Thread& self, Bytes contents) {
  const Ref array = NewArray(self, Kind::kByte, static_cast<int32_t>(contents.size()));
  if (array) heap::WriteElements(self, Kind::kByte, array, 0, contents.size(), contents.data());
  return array;
}

}  // namespace heddle
