// JNI's functions for arrays.
#include "src/base/memory.h"
#include "src/gc/access.h"
#include "src/gc/heap.h"
#include "src/jdk/jni_table.h"
#include "src/runtime/allocation.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/object_arrays.h"

namespace heddle::jni {
namespace {

Kind ElementKind(Handle array) { return KlassOf(*array)->element_kind; }

jsize GetLength(Thread& /*self*/, Handle array) { return LengthOf(*array); }

bool CheckIndex(Thread& self, Handle array, jsize index) {
  if (index >= 0 && index < LengthOf(*array)) return true;
  ThrowArrayIndex(self, index, LengthOf(*array));
  return false;
}

bool CheckStore(Thread& self, const Klass& element_class, Handle value) {
  if (!value || IsInstance(*value, element_class)) return true;
  ThrowArrayStore(self, *KlassOf(*value));
  return false;
}

Ref NewObjectArray(Thread& self, jsize length, Klass& element_class, Handle initial) {
  Klass* array_class = CheckStore(self, element_class, initial) ? ArrayClassOf(self, element_class) : nullptr;
  const Ref array = array_class == nullptr ? Ref() : NewArray(self, *array_class, length);
  if (array && initial) {
    for (jsize i = 0; i < length; ++i) heap::StoreElement<Ref>(self, array, i, *initial);
  }
  return array;
}

Ref GetObjectElement(Thread& self, Handle array, jsize index) {
  return CheckIndex(self, array, index) ? heap::LoadElement<Ref>(self, *array, index) : Ref();
}

void SetObjectElement(Thread& self, Handle array, jsize index, Handle value) {
  if (CheckIndex(self, array, index) && CheckStore(self, *KlassOf(*array)->component, value)) {
    heap::StoreElement<Ref>(self, *array, index, *value);
  }
}

template <Kind kind>
Ref NewPrimitiveArray(Thread& self, jsize length) {
  return NewArray(self, kind, length);
}

void GetRegion(Thread& self, Handle array, jsize start, jsize length, void* out) {
  if (CheckArrayRegion(self, *array, start, length) && length > 0) {
    heap::ReadElements(self, ElementKind(array), *array, start, length, out);
  }
}

void SetRegion(Thread& self, Handle array, jsize start, jsize length, const void* in) {
  if (CheckArrayRegion(self, *array, start, length) && length > 0) {
    heap::WriteElements(self, ElementKind(array), *array, start, length, in);
  }
}

// A copy, so that native code that keeps the elements for long does not hold a region in place.
void* GetElements(Thread& self, Handle array, jboolean* is_copy) {
  ReportCopy(is_copy, true);
  void* elements = TryAllocateNative(ArrayBytes(ElementKind(array), LengthOf(*array)));
  if (elements != nullptr) GetRegion(self, array, 0, LengthOf(*array), elements);
  return elements;
}

void ReleaseElements(Thread& self, Handle array, void* elements, jint mode) {
  if (mode != JNI_ABORT) SetRegion(self, array, 0, LengthOf(*array), elements);
  if (mode != JNI_COMMIT) FreeNative(elements);
}

void* GetCritical(Thread& /*self*/, Handle array, jboolean* is_copy) {
  ReportCopy(is_copy, false);
  heap::Pin(*array);
  return array.get().At(ElementOffset(ElementKind(array), 0));
}

void ReleaseCritical(Thread& /*self*/, Handle array, void* /*elements*/, jint /*mode*/) { heap::Unpin(*array); }

}  // namespace

#define HEDDLE_ARRAYS(Type, type)                                   \
  table.New##Type##Array = Entry<NewPrimitiveArray<Kind::k##Type>>; \
  table.Get##Type##ArrayRegion = Entry<GetRegion>;                  \
  table.Set##Type##ArrayRegion = Entry<SetRegion>;                  \
  table.Get##Type##ArrayElements = Entry<GetElements>;              \
  table.Release##Type##ArrayElements = Entry<ReleaseElements>;

void InstallArrayFunctions(JNINativeInterface_& table) {
  table.GetArrayLength = Entry<GetLength>;
  table.NewObjectArray = Entry<NewObjectArray>;
  table.GetObjectArrayElement = Entry<GetObjectElement>;
  table.SetObjectArrayElement = Entry<SetObjectElement>;
  table.GetPrimitiveArrayCritical = Entry<GetCritical>;
  table.ReleasePrimitiveArrayCritical = Entry<ReleaseCritical>;
  HEDDLE_JNI_PRIMITIVES(HEDDLE_ARRAYS)
}

}  // namespace heddle::jni
