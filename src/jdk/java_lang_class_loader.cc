// The natives of java.lang.ClassLoader.
#include <string>
#include <vector>

#include "src/classfile/descriptor.h"
#include "src/gc/access.h"
#include "src/jdk/native_entry.h"
#include "src/object/well_known.h"
#include "src/runtime/assertions.h"
#include "src/runtime/builtins.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/direct_buffers.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/initialization.h"
#include "src/runtime/object_arrays.h"
#include "src/runtime/reflection.h"
#include "src/runtime/resolution.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

// From java.lang.invoke.MethodHandleNatives.Constants.
constexpr int32_t kNestmateClass = 1;
constexpr int32_t kHiddenClass = 2;
constexpr int32_t kStrongLoaderLink = 4;
constexpr int32_t kAccessVmAnnotations = 8;

std::string TextOrEmpty(Thread& self, Handle string) { return string ? ToUtf8(self, *string) : std::string(); }
std::string InternalName(Thread& self, Handle name) { return SlashedName(TextOrEmpty(self, name)); }

Klass* Define(Thread& self, Handle loader, Handle java_name, Handle java_source, ClassDefinition definition) {
  const std::string name = InternalName(self, java_name);
  const std::string source = TextOrEmpty(self, java_source);
  definition.name = name;
  definition.source = source;
  return DefineClass(self, Loader::Of(self, *loader), definition);
}

bool CopyOut(Thread& self, Ref array, int32_t offset, int32_t length, std::vector<uint8_t>& bytes) {
  if (!array) {
    Throw(self, "java/lang/NullPointerException");
    return false;
  }
  if (!CheckArrayRegion(self, array, offset, length)) return false;
  bytes.resize(length);
  heap::ReadElements(self, Kind::kByte, array, offset, length, bytes.data());
  return true;
}

Ref DefineFromArray(Thread& self, Handle loader, Handle name, Ref array, int32_t offset, int32_t length, Handle domain,
                    Handle source) {
  std::vector<uint8_t> bytes;
  if (!CopyOut(self, array, offset, length, bytes)) return {};
  ClassDefinition definition;
  definition.bytes = bytes;
  definition.protection_domain = domain;
  return MirrorOrNull(Define(self, loader, name, source, definition));
}

Ref DefineFromBuffer(Thread& self, Handle loader, Handle name, Handle buffer, int32_t offset, int32_t length,
                     Handle domain, Handle source) {
  ClassDefinition definition;
  definition.bytes = {static_cast<const uint8_t*>(DirectBufferAddress(self, buffer)) + offset,
                      static_cast<size_t>(length)};
  definition.protection_domain = domain;
  return MirrorOrNull(Define(self, loader, name, source, definition));
}

Ref DefineForLookup(Thread& self, Handle loader, Handle lookup, Handle name, Ref array, int32_t offset, int32_t length,
                    Handle domain, bool initialize, int32_t flags, Handle class_data) {
  std::vector<uint8_t> bytes;
  if (!CopyOut(self, array, offset, length, bytes)) return {};
  ClassDefinition definition;
  definition.bytes = bytes;
  definition.protection_domain = domain;
  definition.class_data = class_data;
  definition.is_hidden = (flags & kHiddenClass) != 0;
  definition.is_weak = definition.is_hidden && (flags & kStrongLoaderLink) == 0;
  definition.is_privileged = (flags & kAccessVmAnnotations) != 0;
  if ((flags & kNestmateClass) != 0) definition.nest_host = NestHostOf(self, *KlassOfMirror(*lookup));
  if (self.has_exception()) return {};
  Klass* klass = Define(self, loader, name, Handle(), definition);
  if (klass == nullptr || !(initialize ? EnsureInitialized(self, *klass) : EnsureLinked(self, *klass))) return {};
  return klass->mirror();
}

Ref FindBootClass(Thread& self, std::string_view name) {
  return IsValidClassName(name) ? MirrorOrNull(LoadClassOrNull(self, Loader::Boot(), Symbol::Intern(name))) : Ref();
}

Ref FindBootstrapClass(Thread& self, Handle name) { return FindBootClass(self, InternalName(self, name)); }

Ref FindLoaded(Thread& self, Ref loader, Handle name) {
  return MirrorOrNull(FindLoadedClass(Loader::Of(self, loader), Symbol::Intern(InternalName(self, name))));
}

const BuiltinTable kClassLoader("java/lang/ClassLoader", {
                                                             Bind<DoNothing>("registerNatives"),
                                                             Bind<DefineForLookup>("defineClass0"),
                                                             Bind<DefineFromArray>("defineClass1"),
                                                             Bind<DefineFromBuffer>("defineClass2"),
                                                             Bind<FindBootstrapClass>("findBootstrapClass"),
                                                             Bind<FindLoaded>("findLoadedClass0"),
                                                             Bind<NewAssertionDirectives>("retrieveDirectives"),
                                                         });

}  // namespace

HEDDLE_EXPORT jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return Enter<jclass>(env, [&](Thread& self) { return FindBootClass(self, name == nullptr ? "" : name); });
}

}  // namespace heddle
