#include "src/runtime/object_arrays.h"

#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/allocation.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/native_calls.h"

namespace heddle {

Ref MakeArray(Thread& self, Klass& element_class, size_t length, FunctionRef<Ref(size_t)> make) {
  Klass* array_class = ArrayClassOf(self, element_class);
  if (array_class == nullptr) return {};
  const HandleScope scope(self);
  const Handle array = self.Keep(NewArray(self, *array_class, static_cast<int32_t>(length)));
  if (!array) return {};
  for (size_t i = 0; i < length; ++i) {
    const HandleScope element_scope(self);
    const Ref element = make(i);
    if (self.has_exception()) return {};
    heap::StoreElement<Ref>(self, *array, i, element);
  }
  return *array;
}

Ref MakeClassArray(Thread& self, std::span<Klass* const> classes) {
  return MakeArray(self, *known_classes.mirror, classes.size(), [&](size_t i) { return classes[i]->mirror(); });
}

Ref MakePlatformStringArray(Thread& self, std::span<const std::string> texts) {
  return MakeArray(self, *known_classes.string, texts.size(),
                   [&](size_t i) { return NewPlatformString(self, texts[i]); });
}

bool CheckArrayRegion(Thread& self, Ref array, int32_t start, int32_t length) {
  constexpr const char* kOutOfBounds = "java/lang/ArrayIndexOutOfBoundsException";
  const int32_t size = LengthOf(array);
  if (length < 0) {
    Throw(self, kOutOfBounds, "Length {} is negative", length);
  } else if (start < 0 || start > size - length) {
    Throw(self, kOutOfBounds, "Array region {}..{} out of bounds for length {}", start, int64_t{start} + length, size);
  }
  return !self.has_exception();
}

}  // namespace heddle
