// A parsed class file (JVMS chapter 4). It points into the file's bytes, which must live as long as it does.
// An index of 0 and an empty span mean that the attribute is absent.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace heddle {

using Bytes = std::span<const uint8_t>;

inline uint16_t ReadU2(const uint8_t* at) { return static_cast<uint16_t>(at[0] << 8 | at[1]); }
inline uint32_t ReadU4(const uint8_t* at) { return uint32_t{ReadU2(at)} << 16 | ReadU2(at + 2); }

inline constexpr uint16_t kAccPublic = 0x1;
inline constexpr uint16_t kAccPrivate = 0x2;
inline constexpr uint16_t kAccProtected = 0x4;
inline constexpr uint16_t kAccStatic = 0x8;
inline constexpr uint16_t kAccFinal = 0x10;
inline constexpr uint16_t kAccSuper = 0x20;
inline constexpr uint16_t kAccSynchronized = 0x20;
inline constexpr uint16_t kAccVolatile = 0x40;
inline constexpr uint16_t kAccBridge = 0x40;
inline constexpr uint16_t kAccTransient = 0x80;
inline constexpr uint16_t kAccVarargs = 0x80;
inline constexpr uint16_t kAccNative = 0x100;
inline constexpr uint16_t kAccInterface = 0x200;
inline constexpr uint16_t kAccAbstract = 0x400;
inline constexpr uint16_t kAccStrict = 0x800;
inline constexpr uint16_t kAccSynthetic = 0x1000;
inline constexpr uint16_t kAccAnnotation = 0x2000;
inline constexpr uint16_t kAccEnum = 0x4000;
inline constexpr uint16_t kAccModule = 0x8000;

// The JDK's annotations that speak to the VM, as bits. They are set only in privileged classes.
enum VmAnnotation : uint16_t {
  kCallerSensitive = 1 << 0,
  kHiddenFrame = 1 << 1,
  kLambdaFormCompiled = 1 << 2,
  kChangesCurrentThread = 1 << 3,
  kScoped = 1 << 4,
  kReservedStackAccess = 1 << 5,
  kStable = 1 << 6,
  kForceInline = 1 << 7,
  kDontInline = 1 << 8,
  kContended = 1 << 9,
  kIntrinsicCandidate = 1 << 10,
  kInjectedProfile = 1 << 11,
};

enum class Tag : uint8_t {
  kUnused = 0,
  kUtf8 = 1,
  kInteger = 3,
  kFloat = 4,
  kLong = 5,
  kDouble = 6,
  kClass = 7,
  kString = 8,
  kFieldref = 9,
  kMethodref = 10,
  kInterfaceMethodref = 11,
  kNameAndType = 12,
  kMethodHandle = 15,
  kMethodType = 16,
  kDynamic = 17,
  kInvokeDynamic = 18,
};

// Whether ldc can push it, and a bootstrap method can take it.
constexpr bool IsLoadable(Tag tag) {
  return (tag >= Tag::kInteger && tag <= Tag::kString) || (tag >= Tag::kMethodHandle && tag <= Tag::kDynamic);
}

enum class ReferenceKind : uint8_t {
  kGetField = 1,
  kGetStatic,
  kPutField,
  kPutStatic,
  kInvokeVirtual,
  kInvokeStatic,
  kInvokeSpecial,
  kNewInvokeSpecial,
  kInvokeInterface,
};

// The constant pool as the file has it. The parser has checked every index that one entry holds to another.
struct ConstantTable {
  struct NameAndType {
    std::string_view name;
    std::string_view descriptor;
  };

  int size() const { return static_cast<int>(tags.size()); }
  Tag tag(int index) const { return tags[index]; }
  std::string_view Utf8(int index) const {
    return {reinterpret_cast<const char*>(Body(index) + 2), ReadU2(Body(index))};
  }
  // The text of a Class, String or MethodType entry.
  std::string_view Text(int index) const { return Utf8(First(index)); }
  uint32_t Bits32(int index) const { return ReadU4(Body(index)); }
  uint64_t Bits64(int index) const { return uint64_t{Bits32(index)} << 32 | ReadU4(Body(index) + 4); }
  NameAndType NameAndTypeAt(int index) const { return {Utf8(First(index)), Utf8(Second(index))}; }
  // Of a member reference, or of a Dynamic or InvokeDynamic entry.
  NameAndType Member(int index) const { return NameAndTypeAt(Second(index)); }
  int MemberClassIndex(int index) const { return First(index); }
  int BootstrapIndex(int index) const { return First(index); }
  ReferenceKind HandleKind(int index) const { return static_cast<ReferenceKind>(*Body(index)); }
  int HandleMemberIndex(int index) const { return ReadU2(Body(index) + 1); }

  const uint8_t* Body(int index) const { return file + offsets[index]; }
  int First(int index) const { return ReadU2(Body(index)); }
  int Second(int index) const { return ReadU2(Body(index) + 2); }

  const uint8_t* file = nullptr;
  std::span<const Tag> tags;
  std::span<const uint32_t> offsets;  // Of the byte after each entry's tag.
};

struct ExceptionHandler {
  uint16_t start;
  uint16_t end;
  uint16_t handler;
  uint16_t catch_type;
};

struct Code {
  static constexpr size_t kLineNumberRowBytes = 4;
  static constexpr size_t kLocalVariableRowBytes = 10;

  // The source line of `bci`, or -1.
  int LineAt(int bci) const;
  // The name of a local that is in scope at `bci`; empty if the class has no such debug information.
  std::string_view LocalNameAt(const ConstantTable& constants, int local, int bci) const;

  Bytes bytecode;
  std::span<const ExceptionHandler> handlers;
  Bytes attributes;  // Starts at attributes_count. Read on demand: line numbers, local variables, stack maps.
  uint16_t line_number_table_name = 0;
  uint16_t max_stack = 0;
  uint16_t max_locals = 0;
};

// What fields, methods and record components share.
struct MemberInfo {
  uint16_t access_flags = 0;
  uint16_t name_index = 0;
  uint16_t descriptor_index = 0;
  uint16_t signature_index = 0;
  uint16_t vm_annotations = 0;
  Bytes annotations;
  Bytes type_annotations;
};

struct FieldInfo : MemberInfo {
  uint16_t constant_value_index = 0;
  uint16_t contended_group = 0;  // The index of the group's name; 0 if the field stands alone.
};

struct MethodInfo : MemberInfo {
  Code code;
  std::span<const uint16_t> exceptions;
  Bytes parameter_annotations;
  Bytes annotation_default;
  Bytes parameters;  // The body of MethodParameters.
};

struct InnerClass {
  uint16_t inner_index;
  uint16_t outer_index;
  uint16_t name_index;
  uint16_t access_flags;
};

struct BootstrapMethod {
  uint16_t handle_index = 0;
  std::span<const uint16_t> arguments;
};

struct ClassFile {
  std::string_view name() const { return constants.Text(this_index); }

  ConstantTable constants;
  uint16_t major_version = 0;
  uint16_t minor_version = 0;
  uint16_t access_flags = 0;
  uint16_t vm_annotations = 0;
  uint16_t this_index = 0;
  uint16_t super_index = 0;
  uint16_t source_file_index = 0;
  uint16_t signature_index = 0;
  uint16_t nest_host_index = 0;
  uint16_t enclosing_class_index = 0;
  uint16_t enclosing_method_index = 0;
  bool has_record_attribute = false;
  bool is_sealed = false;
  std::span<const uint16_t> interfaces;
  std::span<const FieldInfo> fields;
  std::span<const MethodInfo> methods;
  std::span<const InnerClass> inner_classes;
  std::span<const BootstrapMethod> bootstrap_methods;
  std::span<const uint16_t> nest_members;
  std::span<const uint16_t> permitted_subclasses;
  std::span<const MemberInfo> record_components;
  Bytes annotations;
  Bytes type_annotations;
};

}  // namespace heddle
