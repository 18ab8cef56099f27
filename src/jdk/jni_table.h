// How the JNI function table is filled. `table.Foo = Entry<Foo>` adapts a function that takes the Thread and the VM's
// own types: a Klass& for a jclass, a Handle for any other jobject, a Method& or a Field& for an ID. It may return a
// Ref.
#pragma once

#include <jni.h>

#include <type_traits>

#include "src/classfile/descriptor.h"
#include "src/jdk/native_entry.h"
#include "src/object/klass.h"
#include "src/object/well_known.h"

// X(name in JNI's functions, C type), in the order of Kind.
#define HEDDLE_JNI_PRIMITIVES(X) \
  X(Boolean, jboolean)           \
  X(Byte, jbyte)                 \
  X(Char, jchar)                 \
  X(Short, jshort)               \
  X(Int, jint)                   \
  X(Long, jlong)                 \
  X(Float, jfloat)               \
  X(Double, jdouble)

namespace heddle::jni {

inline Klass& FromJni(jclass klass) { return *KlassOfMirror(*HandleOf(klass)); }
inline Method& FromJni(jmethodID method) { return *reinterpret_cast<Method*>(method); }
inline Field& FromJni(jfieldID field) { return *reinterpret_cast<Field*>(field); }

template <typename T>
auto FromJni(T value) {
  if constexpr (std::is_convertible_v<T, jobject>) {
    return HandleOf(value);
  } else {
    return value;
  }
}

template <auto function, typename Result, typename... Args>
Result Entry(JNIEnv* env, Args... arguments) {
  return Enter<Result>(env, [&](Thread& self) { return function(self, FromJni(arguments)...); });
}

// Sets `*is_copy` if the caller asked.
inline void ReportCopy(jboolean* is_copy, bool value) {
  if (is_copy != nullptr) *is_copy = value ? JNI_TRUE : JNI_FALSE;
}

void InstallObjectFunctions(JNINativeInterface_& table);
void InstallMemberFunctions(JNINativeInterface_& table);
void InstallArrayFunctions(JNINativeInterface_& table);
void InstallStringFunctions(JNINativeInterface_& table);

}  // namespace heddle::jni
