#include "src/runtime/array_copy.h"

#include <string>

#include "src/gc/access.h"
#include "src/runtime/allocation.h"
#include "src/runtime/exceptions.h"

namespace heddle {
namespace {

constexpr const char* kArrayStore = "java/lang/ArrayStoreException";
constexpr const char* kOutOfBounds = "java/lang/ArrayIndexOutOfBoundsException";

std::string_view ElementWord(const Klass& array_class) {
  return array_class.element_kind == Kind::kReference ? "object array" : InfoOf(array_class.element_kind).name;
}

[[gnu::cold]] void ThrowKindMismatch(Thread& self, const Klass& from, const Klass& to) {
  if (!from.is_array()) return Throw(self, kArrayStore, "arraycopy: source type {} is not an array", from.JavaName());
  if (!to.is_array()) return Throw(self, kArrayStore, "arraycopy: destination type {} is not an array", to.JavaName());
  Throw(self, kArrayStore, "arraycopy: type mismatch: can not copy {}[] into {}[]", ElementWord(from), ElementWord(to));
}

[[gnu::cold]] void ThrowElementMismatch(Thread& self, const Klass& from, const Klass& to) {
  if (!to.IsSubtypeOf(from)) {
    return Throw(self, kArrayStore, "arraycopy: type mismatch: can not copy {}[] into {}[]", from.JavaName(),
                 to.JavaName());
  }
  Throw(self, kArrayStore,
        "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the destination "
        "array, {}",
        from.JavaName(), to.JavaName());
}

bool Fits(Ref array, int32_t index, int32_t length) { return int64_t{index} + length <= LengthOf(array); }

[[gnu::cold]] void ThrowBadRange(Thread& self, Ref source, int32_t source_index, Ref target, int32_t target_index,
                                 int32_t length) {
  const auto report = [&](const char* which, int64_t index, Ref array) {
    Throw(self, kOutOfBounds, "arraycopy: {} index {} out of bounds for {}[{}]", which, index,
          ElementWord(*KlassOf(array)), LengthOf(array));
  };
  if (source_index < 0) return report("source", source_index, source);
  if (target_index < 0) return report("destination", target_index, target);
  if (length < 0) return Throw(self, kOutOfBounds, "arraycopy: length {} is negative", length);
  if (!Fits(source, source_index, length)) return report("last source", int64_t{source_index} + length, source);
  report("last destination", int64_t{target_index} + length, target);
}

// The arrays differ in class, so they do not overlap. Each element is read once, since another thread may change it.
[[gnu::noinline]] void CopyWithStoreChecks(Thread& self, Ref source, size_t source_index, Ref target,
                                           size_t target_index, size_t length) {
  const Klass& bound = *KlassOf(target)->component;
  for (size_t i = 0; i < length; ++i) {
    const Ref element = heap::LoadElement<Ref>(self, source, source_index + i);
    if (element && !KlassOf(element)->IsSubtypeOf(bound)) {
      return ThrowElementMismatch(self, *KlassOf(source)->component, bound);
    }
    heap::StoreElement<Ref>(self, target, target_index + i, element);
  }
}

}  // namespace

void ArrayCopy(Thread& self, Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t length) {
  if (!source || !target) [[unlikely]]
    return Throw(self, "java/lang/NullPointerException");
  const Klass& from = *KlassOf(source);
  const Klass& to = *KlassOf(target);
  if (!from.is_array() || from.element_kind != to.element_kind) return ThrowKindMismatch(self, from, to);
  if ((source_index | target_index | length) < 0 || !Fits(source, source_index, length) ||
      !Fits(target, target_index, length)) {
    return ThrowBadRange(self, source, source_index, target, target_index, length);
  }
  if (&from != &to && !from.component->IsSubtypeOf(*to.component)) {
    return CopyWithStoreChecks(self, source, source_index, target, target_index, length);
  }
  heap::CopyElements(self, from.element_kind, source, source_index, target, target_index, length);
}

Ref Clone(Thread& self, Handle original) {
  Klass& klass = *KlassOf(*original);
  // The collector could not tell a copy of a Reference from one that it has settled.
  if (!klass.is_array() && (!klass.is_cloneable || klass.shape != Shape::kInstance)) {
    ThrowMessage(self, "java/lang/CloneNotSupportedException", klass.JavaName());
    return {};
  }
  const Ref clone =
      klass.is_array() ? NewArray(self, klass, LengthOf(*original)) : NewUnregisteredInstance(self, klass);
  if (clone) heap::CopyIntoClone(self, *original, clone);
  return RegisterIfFinalizable(self, clone);
}

}  // namespace heddle
