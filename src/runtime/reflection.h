// Between java.lang.reflect's objects and the VM's members. `slot` is the index in Klass::methods or Klass::fields.
#pragma once

#include <type_traits>

#include "src/gc/access.h"
#include "src/object/klass.h"
#include "src/object/ref.h"
#include "src/runtime/boot_member.h"
#include "src/threads/thread.h"

namespace heddle {

// An instance field of one of the JDK's classes. The first use of `field` is a safepoint.
template <typename T>
T ReadField(Thread& self, Handle object, BootField& field) {
  const Field& found = field.Get(self);
  return heap::Load<T>(self, *object, found.offset, found.mode());
}

// A reference is given as a Handle.
template <typename T>
void WriteField(Thread& self, Handle object, BootField& field, T value) {
  static_assert(!std::is_same_v<T, Ref>);
  const Field& found = field.Get(self);
  heap::StoreKind(self, found.kind, *object, found.offset, ToSlot(value), found.mode());
}

inline Ref MirrorOrNull(const Klass* klass) { return klass == nullptr ? Ref() : klass->mirror(); }

// Class.getSuperclass.
inline Ref ReflectSuperclass(Thread& /*self*/, Klass& klass) {
  return klass.is_interface() ? Ref() : MirrorOrNull(klass.super);
}

// Of a Method or a Constructor.
Method& MethodOfReflected(Thread& self, Handle executable);
Field& FieldOfReflected(Thread& self, Handle field);

// A new Method or Constructor, and a new Field.
Ref Reflect(Thread& self, const Method& method);
Ref Reflect(Thread& self, const Field& field);

// The arrays of Class.getDeclaredFields0 and its like.
Ref ReflectFields(Thread& self, Klass& klass, bool public_only);
Ref ReflectMethods(Thread& self, Klass& klass, bool public_only);
Ref ReflectConstructors(Thread& self, Klass& klass, bool public_only);
// Null if the class file has no such attribute.
Ref ReflectRecordComponents(Thread& self, Klass& klass);
Ref ReflectParameters(Thread& self, Handle executable);

// An attribute as the library takes it: null if it is absent.
Ref AttributeBytes(Thread& self, Bytes attribute);
Ref AttributeText(Thread& self, const Klass& klass, int utf8_index);

// Initialises the class and allocates an instance, or throws InstantiationException if it can have none.
Ref Instantiate(Thread& self, Klass& klass);

// Method.invoke and Constructor.newInstance, after their access checks.
Ref InvokeReflected(Thread& self, Handle method, Handle receiver, Handle arguments);
Ref ConstructReflected(Thread& self, Handle constructor, Handle arguments);

}  // namespace heddle
