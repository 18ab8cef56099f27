#include "src/classfile/parsing/format_rules.h"

#include <bit>

#include "src/classfile/descriptor.h"

namespace heddle::parsing {
namespace {

constexpr uint16_t kVisibility = kAccPublic | kAccPrivate | kAccProtected;
constexpr uint16_t kClassFlags =
    kAccPublic | kAccFinal | kAccSuper | kAccInterface | kAccAbstract | kAccSynthetic | kAccAnnotation | kAccEnum;
constexpr uint16_t kMemberFlags = kVisibility | kAccStatic | kAccFinal | kAccSynthetic;
constexpr uint16_t kFieldFlags = kMemberFlags | kAccVolatile | kAccTransient | kAccEnum;
constexpr uint16_t kMethodFlags =
    kMemberFlags | kAccSynchronized | kAccBridge | kAccVarargs | kAccNative | kAccAbstract | kAccStrict;

bool HasAny(unsigned flags, unsigned mask) { return (flags & mask) != 0; }
bool HasAll(unsigned flags, unsigned mask) { return (flags & mask) == mask; }
bool HasOneVisibilityAtMost(unsigned flags) { return std::popcount(flags & kVisibility) <= 1; }
unsigned Since(int first_version, int version, unsigned mask) { return version >= first_version ? mask : 0; }
unsigned StrictIfKnown(int version) { return version < kJava17 ? kAccStrict : 0; }

bool AreLegalClassFlags(unsigned flags, int version) {
  if (HasAll(flags, kAccAbstract | kAccFinal)) return false;
  if (!HasAny(flags, kAccInterface)) return !HasAny(flags, Since(kJava5, version, kAccAnnotation));
  return HasAny(flags, kAccAbstract) && !HasAny(flags, Since(kJava5, version, kAccSuper | kAccEnum));
}

bool AreLegalFieldFlags(unsigned flags, int version, bool in_interface) {
  if (!HasOneVisibilityAtMost(flags) || HasAll(flags, kAccFinal | kAccVolatile)) return false;
  return !in_interface || (HasAll(flags, kAccPublic | kAccStatic | kAccFinal) &&
                           !HasAny(flags, kAccTransient | Since(kJava5, version, kAccEnum)));
}

bool AreLegalAbstractFlags(unsigned flags, int version) {
  return !HasAny(flags, kAccPrivate | kAccStatic | kAccFinal | kAccNative |
                            Since(kJava5, version, kAccSynchronized | StrictIfKnown(version)));
}

bool AreLegalInterfaceMethodFlags(unsigned flags, int version) {
  if (version < kJava5) {
    return HasAll(flags, kAccPublic | kAccAbstract) && !HasAny(flags, kAccStatic | kAccFinal | kAccNative);
  }
  if (version < kJava8 && !HasAny(flags, kAccAbstract)) return false;
  return HasAny(flags, kAccPublic) != HasAny(flags, kAccPrivate) &&
         !HasAny(flags, kAccProtected | kAccFinal | kAccSynchronized | kAccNative) &&
         (!HasAny(flags, kAccAbstract) || AreLegalAbstractFlags(flags, version));
}

bool AreLegalClassMethodFlags(unsigned flags, int version, bool is_constructor) {
  if (!HasOneVisibilityAtMost(flags)) return false;
  if (!is_constructor) return !HasAny(flags, kAccAbstract) || AreLegalAbstractFlags(flags, version);
  return !HasAny(flags, kAccStatic | kAccFinal | kAccSynchronized | kAccNative | kAccAbstract |
                            Since(kJava5, version, kAccBridge));
}

uint16_t CheckedTypeFlags(ClassReader& reader, uint16_t flags, uint16_t meaningful) {
  if (HasAny(flags, Since(kJava9, reader.version(), kAccModule))) {
    reader.Fail("java/lang/NoClassDefFoundError",
                Format("{} is not a class because access_flag ACC_MODULE is set", reader.class_name()));
  }
  flags &= meaningful;
  if (HasAny(flags, kAccInterface) && reader.version() < kJava6) flags |= kAccAbstract;
  if (!AreLegalClassFlags(flags, reader.version())) {
    reader.Reject("Illegal class modifiers in class {}: 0x{:X}", reader.class_name(), flags);
  }
  return flags;
}

}  // namespace

uint16_t CheckedClassFlags(ClassReader& reader, uint16_t flags) { return CheckedTypeFlags(reader, flags, kClassFlags); }

uint16_t CheckedInnerClassFlags(ClassReader& reader, uint16_t flags) {
  return CheckedTypeFlags(reader, flags, kClassFlags | kMemberFlags);
}

uint16_t CheckedFieldFlags(ClassReader& reader, uint16_t flags) {
  flags &= kFieldFlags;
  if (reader.is_checking() && !AreLegalFieldFlags(flags, reader.version(), reader.is_interface())) {
    reader.Reject("Illegal field modifiers in class {}: 0x{:X}", reader.class_name(), flags);
  }
  return flags;
}

uint16_t CheckedMethodFlags(ClassReader& reader, uint16_t flags, std::string_view name) {
  const int version = reader.version();
  if (name == "<clinit>") {
    if (version < kJava7) return kAccStatic;
    reader.Require(HasAny(flags, kAccStatic), "Method <clinit> is not static");
    return flags & (kAccStatic | StrictIfKnown(version));
  }
  if (reader.is_checking()) {
    const bool is_constructor = name == "<init>";
    const bool is_legal = reader.is_interface() ? AreLegalInterfaceMethodFlags(flags, version)
                                                : AreLegalClassMethodFlags(flags, version, is_constructor);
    if (!is_legal) {
      reader.Reject("Method {} in class {} has illegal modifiers: 0x{:X}", name, reader.class_name(), flags);
    } else if (is_constructor && reader.is_interface()) {
      reader.Reject("Interface cannot have a method named <init>, class file {}", reader.class_name());
    }
  }
  return flags & kMethodFlags;
}

void CheckFieldName(ClassReader& reader, int name_index) {
  if (reader.is_checking() && !IsValidFieldName(reader.Utf8(name_index))) {
    reader.Reject(R"(Illegal field name "{}" in class {})", reader.Utf8(name_index), reader.class_name());
  }
}

void CheckFieldSignature(ClassReader& reader, int name_index, int descriptor_index) {
  CheckFieldName(reader, name_index);
  if (reader.is_checking() && !IsValidFieldDescriptor(reader.Utf8(descriptor_index))) {
    RejectSignature(reader, "Field", reader.Utf8(name_index), reader.Utf8(descriptor_index));
  }
}

void CheckMethodSignature(ClassReader& reader, int name_index, int descriptor_index) {
  if (!reader.is_checking()) return;
  const std::string_view name = reader.Utf8(name_index);
  const std::string_view descriptor = reader.Utf8(descriptor_index);
  if (!IsValidMethodName(name)) {
    reader.Reject(R"(Illegal method name "{}" in class {})", name, reader.class_name());
  } else if (!IsValidMethodDescriptor(descriptor) || (name.starts_with('<') && !descriptor.ends_with('V')) ||
             (name == "<clinit>" && reader.version() >= kJava7 && descriptor != "()V")) {
    RejectSignature(reader, "Method", name, descriptor);
  }
}

void RejectSignature(ClassReader& reader, const char* what, std::string_view name, std::string_view descriptor) {
  reader.Reject(R"({} "{}" in class {} has illegal signature "{}")", what, name, reader.class_name(), descriptor);
}

}  // namespace heddle::parsing
