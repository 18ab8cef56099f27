// java.lang.reflect.Array. The checks come in HotSpot's order, with its messages.
#include <cstdint>
#include <span>
#include <vector>

#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/allocation.h"
#include "src/runtime/boxing.h"
#include "src/runtime/builtins.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"

namespace heddle {
namespace {

constexpr const char* kIllegalArgument = "java/lang/IllegalArgumentException";
constexpr size_t kMostDimensions = 255;

// Throws unless `condition` holds, and returns it.
bool Require(Thread& self, bool condition, const char* exception, const char* message = nullptr) {
  if (!condition) message == nullptr ? Throw(self, exception) : ThrowMessage(self, exception, message);
  return condition;
}

bool RequireNonNull(Thread& self, Ref object) {
  return Require(self, static_cast<bool>(object), "java/lang/NullPointerException");
}

bool RequireArray(Thread& self, Ref array) {
  return RequireNonNull(self, array) &&
         Require(self, KlassOf(array)->is_array(), kIllegalArgument, "Argument is not an array");
}

bool RequirePrimitiveArray(Thread& self, Ref array) {
  return RequireArray(self, array) && Require(self, KlassOf(array)->shape == Shape::kPrimitiveArray, kIllegalArgument,
                                              "Argument is not an array of primitive type");
}

bool RequireIndex(Thread& self, Ref array, int32_t index) {
  return Require(self, index >= 0 && index < LengthOf(array), "java/lang/ArrayIndexOutOfBoundsException");
}

bool RequireWidening(Thread& self, Kind from, Kind to, Slot& value) {
  return Require(self, Widen(from, to, value), kIllegalArgument, "argument type mismatch");
}

Kind ElementKind(Ref array) { return KlassOf(array)->element_kind; }

Slot LoadAt(Thread& self, Ref array, int32_t index) {
  return heap::LoadKind(self, ElementKind(array), array, ElementOffset(ElementKind(array), index));
}

void WidenAndStore(Thread& self, Ref array, int32_t index, Kind kind, Slot value) {
  if (!RequireIndex(self, array, index) || !RequireWidening(self, kind, ElementKind(array), value)) return;
  heap::StoreKind(self, ElementKind(array), array, ElementOffset(ElementKind(array), index), value);
}

int32_t GetLength(Thread& self, Ref array) { return RequireArray(self, array) ? LengthOf(array) : 0; }

Ref Get(Thread& self, Ref array, int32_t index) {
  if (!RequireArray(self, array) || !RequireIndex(self, array, index)) return {};
  return Box(self, ElementKind(array), LoadAt(self, array, index));
}

template <typename T>
T GetPrimitive(Thread& self, Ref array, int32_t index) {
  if (!RequirePrimitiveArray(self, array) || !RequireIndex(self, array, index)) return {};
  Slot value = LoadAt(self, array, index);
  return RequireWidening(self, ElementKind(array), heap::KindOfType<T>(), value) ? FromSlot<T>(value) : T();
}

void Set(Thread& self, Ref array, int32_t index, Ref value) {
  if (!RequireArray(self, array)) return;
  if (ElementKind(array) != Kind::kReference) {
    if (!Require(self, static_cast<bool>(value), kIllegalArgument)) return;
    const Unboxed unboxed = Unbox(self, value);
    return WidenAndStore(self, array, index, unboxed.kind, unboxed.value);
  }
  const bool fits = !value || IsInstance(value, *KlassOf(array)->component);
  if (RequireIndex(self, array, index) && Require(self, fits, kIllegalArgument, "array element type mismatch")) {
    heap::StoreElement<Ref>(self, array, index, value);
  }
}

template <typename T>
void SetPrimitive(Thread& self, Ref array, int32_t index, T value) {
  if (RequirePrimitiveArray(self, array)) WidenAndStore(self, array, index, heap::KindOfType<T>(), ToSlot(value));
}

Ref NewOfLengths(Thread& self, Klass& component, std::span<const int32_t> lengths) {
  for (const int32_t length : lengths) {
    if (!CheckArrayLength(self, length)) return {};
  }
  size_t dimensions = lengths.size();
  for (const Klass* inner = &component; inner->is_array(); inner = inner->component) ++dimensions;
  const bool is_possible = component.kind != Kind::kVoid && !lengths.empty() && dimensions <= kMostDimensions;
  if (!Require(self, is_possible, kIllegalArgument)) return {};
  Klass* array_class = &component;
  for (size_t i = 0; i < lengths.size() && array_class != nullptr; ++i) array_class = ArrayClassOf(self, *array_class);
  return array_class == nullptr ? Ref() : NewMultiArray(self, *array_class, lengths);
}

Ref NewOneDimensional(Thread& self, Ref component, int32_t length) {
  return RequireNonNull(self, component) ? NewOfLengths(self, *KlassOfMirror(component), {&length, 1}) : Ref();
}

Ref NewMultiDimensional(Thread& self, Ref component, Ref java_lengths) {
  if (!RequireNonNull(self, component) || !RequireNonNull(self, java_lengths)) return {};
  std::vector<int32_t> lengths(LengthOf(java_lengths));
  heap::ReadElements(self, Kind::kInt, java_lengths, 0, lengths.size(), lengths.data());
  return NewOfLengths(self, *KlassOfMirror(component), lengths);
}

#define HEDDLE_ELEMENT(T, name) Bind<GetPrimitive<T>>("get" name), Bind<SetPrimitive<T>>("set" name)
const BuiltinTable kArray("java/lang/reflect/Array",
                          {Bind<GetLength>("getLength"), Bind<Get>("get"), Bind<Set>("set"),
                           HEDDLE_ELEMENT(bool, "Boolean"), HEDDLE_ELEMENT(int8_t, "Byte"),
                           HEDDLE_ELEMENT(uint16_t, "Char"), HEDDLE_ELEMENT(int16_t, "Short"),
                           HEDDLE_ELEMENT(int32_t, "Int"), HEDDLE_ELEMENT(int64_t, "Long"),
                           HEDDLE_ELEMENT(float, "Float"), HEDDLE_ELEMENT(double, "Double"),
                           Bind<NewOneDimensional>("newArray"), Bind<NewMultiDimensional>("multiNewArray")});
#undef HEDDLE_ELEMENT

}  // namespace
}  // namespace heddle
