// The natives of java.lang.Class.
#include <string>
#include <vector>

#include "src/classfile/descriptor.h"
#include "src/classfile/parser.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/assertions.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/builtins.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/class_relations.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/initialization.h"
#include "src/runtime/object_arrays.h"
#include "src/runtime/reflection.h"
#include "src/runtime/resolution.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

constexpr const char* kClassNotFound = "java/lang/ClassNotFoundException";
constinit BootClass constant_pool_class("jdk/internal/reflect/ConstantPool");
constinit BootField constant_pool_owner("jdk/internal/reflect/ConstantPool", "constantPoolOop");

Ref ForName(Thread& self, Ref java_name, bool initialize, Ref class_loader, Ref /*caller*/) {
  if (!java_name) {
    Throw(self, "java/lang/NullPointerException");
    return {};
  }
  const std::string dotted = ToUtf8(self, java_name);
  const std::string name = SlashedName(dotted);
  if (dotted.contains('/')) {
    ThrowMessage(self, kClassNotFound, dotted);
    return {};
  }
  Klass* klass =
      IsValidClassName(name) ? LoadClassOrNull(self, Loader::Of(self, class_loader), Symbol::Intern(name)) : nullptr;
  if (klass == nullptr && !self.has_exception()) ThrowMessage(self, kClassNotFound, name);
  if (klass == nullptr || (initialize && !EnsureInitialized(self, *klass))) return {};
  return klass->mirror();
}

Ref GetPrimitiveClass(Thread& self, Ref java_name) {
  const std::string name = ToUtf8(self, java_name);
  for (const Klass* primitive : known_classes.primitives) {
    if (primitive != nullptr && primitive->name->view() == name) return primitive->mirror();
  }
  ThrowMessage(self, kClassNotFound, name);
  return {};
}

bool HasInstance(Thread& /*self*/, Ref mirror, Ref object) { return IsInstance(object, *KlassOfMirror(mirror)); }

bool IsAssignableFrom(Thread& self, Ref mirror, Ref other) {
  if (other) return mirror == other || KlassOfMirror(other)->IsSubtypeOf(*KlassOfMirror(mirror));
  Throw(self, "java/lang/NullPointerException");
  return false;
}

// Gives `function` the receiver's Klass.
template <auto function, typename... Args>
auto OnKlass(Thread& self, Ref mirror, Args... arguments) {
  return function(self, *KlassOfMirror(mirror), arguments...);
}

// The same, but arrays and primitives get null or false.
template <auto function>
auto OnClassFile(Thread& self, Ref mirror) {
  Klass& klass = *KlassOfMirror(mirror);
  return klass.file == nullptr ? decltype(function(self, klass))() : function(self, klass);
}

template <std::vector<Klass*> (*list)(Thread&, Klass&)>
Ref AsArray(Thread& self, Klass& klass) {
  const std::vector<Klass*> classes = list(self, klass);
  return self.has_exception() ? Ref() : MakeClassArray(self, classes);
}

Ref InitClassName(Thread& self, Klass& klass) {
  const Ref name = InternString(self, klass.JavaName());
  heap::Store<Ref>(self, klass.mirror(), known_offsets.mirror_name, name);
  return name;
}

Ref GetInterfaces(Thread& self, Klass& klass) { return MakeClassArray(self, klass.interfaces); }
Ref GetDeclaringClass(Thread& self, Klass& klass) { return MirrorOrNull(DeclaringClassOf(self, klass)); }
Ref GetNestHost(Thread& self, Klass& klass) { return MirrorOrNull(NestHostOf(self, klass)); }
Ref GetSignature(Thread& self, Klass& klass) { return AttributeText(self, klass, klass.file->signature_index); }
Ref GetAnnotations(Thread& self, Klass& klass) { return AttributeBytes(self, klass.file->annotations); }
Ref GetTypeAnnotations(Thread& self, Klass& klass) { return AttributeBytes(self, klass.file->type_annotations); }
bool IsHidden(Thread& /*self*/, Klass& klass) { return klass.is_hidden; }

bool IsRecord(Thread& /*self*/, Klass& klass) {
  return klass.file->has_record_attribute && klass.is_final() && klass.super == known_classes.record;
}

Ref GetPermittedSubclasses(Thread& self, Klass& klass) {
  return klass.file->is_sealed ? AsArray<PermittedSubclassesOf>(self, klass) : Ref();
}

// The class, then the method's name and descriptor if there is a method.
Ref GetEnclosingMethod(Thread& self, Klass& klass) {
  const ClassFile& file = *klass.file;
  if (file.enclosing_class_index == 0) return {};
  return MakeArray(self, *known_classes.object, 3, [&](size_t i) {
    if (i == 0) return MirrorOrNull(ResolveClass(self, klass, file.enclosing_class_index));
    if (file.enclosing_method_index == 0) return Ref();
    const auto [name, descriptor] = file.constants.NameAndTypeAt(file.enclosing_method_index);
    return InternString(self, i == 1 ? name : descriptor);
  });
}

Ref GetSimpleBinaryName(Thread& self, Klass& klass) {
  const InnerClass* entry = OwnInnerClassEntry(klass);
  if (entry == nullptr || entry->name_index == 0) return {};
  return InternString(self, klass.constants().Utf8(entry->name_index));
}

Ref GetConstantPool(Thread& self, Klass& klass) {
  const Handle pool = self.Keep(constant_pool_class.Allocate(self));
  if (pool) WriteField(self, pool, constant_pool_owner, klass.mirror_root);
  return *pool;
}

bool DesiredAssertionStatus(Thread& /*self*/, Klass& klass) {
  return AssertionsEnabled(Settings(), klass.JavaName(), klass.loader->is_boot());
}

int32_t GetClassFileVersion(Thread& /*self*/, Klass& klass) {
  if (klass.file == nullptr) return kNewestClassVersion;
  return static_cast<int32_t>(uint32_t{klass.file->minor_version} << 16 | klass.file->major_version);
}

int32_t GetAccessFlags(Thread& /*self*/, Klass& klass) {
  return klass.is_primitive() ? kAccPublic | kAccFinal | kAccAbstract : klass.access_flags;
}

bool AreNestMates(Thread& self, Ref first_mirror, Ref second_mirror) {
  Klass& first = *KlassOfMirror(first_mirror);
  Klass& second = *KlassOfMirror(second_mirror);
  if (first.file == nullptr || second.file == nullptr) return &first == &second;
  const Klass* host = NestHostOf(self, first);
  return host != nullptr && host == NestHostOf(self, second);
}

const BuiltinTable kClass("java/lang/Class", {
                                                 Bind<DoNothing>("registerNatives"),
                                                 Bind<ForName>("forName0"),
                                                 Bind<GetPrimitiveClass>("getPrimitiveClass"),
                                                 Bind<HasInstance>("isInstance"),
                                                 Bind<IsAssignableFrom>("isAssignableFrom"),
                                                 Bind<OnKlass<InitClassName>>("initClassName"),
                                                 Bind<OnKlass<ReflectSuperclass>>("getSuperclass"),
                                                 Bind<OnKlass<GetInterfaces>>("getInterfaces0"),
                                                 Bind<OnKlass<GetDeclaringClass>>("getDeclaringClass0"),
                                                 Bind<OnKlass<AsArray<MemberClassesOf>>>("getDeclaredClasses0"),
                                                 Bind<OnKlass<AsArray<NestMembersOf>>>("getNestMembers0"),
                                                 Bind<OnKlass<ReflectFields, bool>>("getDeclaredFields0"),
                                                 Bind<OnKlass<ReflectMethods, bool>>("getDeclaredMethods0"),
                                                 Bind<OnKlass<ReflectConstructors, bool>>("getDeclaredConstructors0"),
                                                 Bind<OnKlass<ReflectRecordComponents>>("getRecordComponents0"),
                                                 Bind<OnKlass<GetClassFileVersion>>("getClassFileVersion0"),
                                                 Bind<OnKlass<GetAccessFlags>>("getClassAccessFlagsRaw0"),
                                                 Bind<OnClassFile<GetEnclosingMethod>>("getEnclosingMethod0"),
                                                 Bind<OnClassFile<GetSimpleBinaryName>>("getSimpleBinaryName0"),
                                                 Bind<OnClassFile<GetSignature>>("getGenericSignature0"),
                                                 Bind<OnClassFile<GetAnnotations>>("getRawAnnotations"),
                                                 Bind<OnClassFile<GetTypeAnnotations>>("getRawTypeAnnotations"),
                                                 Bind<OnClassFile<GetConstantPool>>("getConstantPool"),
                                                 Bind<OnClassFile<GetNestHost>>("getNestHost0"),
                                                 Bind<OnClassFile<GetPermittedSubclasses>>("getPermittedSubclasses0"),
                                                 Bind<OnClassFile<IsRecord>>("isRecord0"),
                                                 Bind<OnClassFile<IsHidden>>("isHidden"),
                                                 Bind<OnClassFile<DesiredAssertionStatus>>("desiredAssertionStatus0"),
                                             });

const BuiltinTable kReflection("jdk/internal/reflect/Reflection", {Bind<OnKlass<GetAccessFlags>>("getClassAccessFlags"),
                                                                   Bind<AreNestMates>("areNestMates")});

}  // namespace
}  // namespace heddle
