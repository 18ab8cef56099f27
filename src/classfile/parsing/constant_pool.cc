#include "src/classfile/descriptor.h"
#include "src/classfile/modified_utf8.h"
#include "src/classfile/parsing/format_rules.h"
#include "src/classfile/parsing/sections.h"

namespace heddle::parsing {
namespace {

// Only module-info.class has these, and that is not a class.
constexpr auto kModuleTag = static_cast<Tag>(19);
constexpr auto kPackageTag = static_cast<Tag>(20);

constexpr size_t kSmallestEntryBytes = 3;

struct EntryFormat {
  size_t bytes = 0;  // 0 for an unknown tag.
  int first_version = 0;
};

EntryFormat FormatOf(Tag tag) {
  switch (tag) {
    case Tag::kClass:
    case Tag::kString:
      return {2};
    case Tag::kInteger:
    case Tag::kFloat:
    case Tag::kFieldref:
    case Tag::kMethodref:
    case Tag::kInterfaceMethodref:
    case Tag::kNameAndType:
      return {4};
    case Tag::kLong:
    case Tag::kDouble:
      return {8};
    case Tag::kMethodHandle:
      return {3, kJava7};
    case Tag::kMethodType:
      return {2, kJava7};
    case Tag::kInvokeDynamic:
      return {4, kJava7};
    case Tag::kDynamic:
      return {4, kJava11};
    default:
      return {};
  }
}

void ReadUtf8(ClassReader& reader) {
  const Bytes bytes = reader.Take(reader.U2());
  if (!reader.is_checking()) return;
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  reader.Require(IsValidModifiedUtf8(text, reader.version() < kJava4), "Illegal UTF8 string in constant pool");
}

// Returns the tag of a module's constant if there is one.
Tag ReadEntries(ClassReader& reader) {
  const size_t count = reader.U2();
  if (!reader.Require(count >= 1, "Illegal constant pool size {}", count)) return Tag::kUnused;
  if (!reader.Has((count - 1) * kSmallestEntryBytes)) return Tag::kUnused;
  const std::span<Tag> tags = reader.arena().NewArray<Tag>(count);
  const std::span<uint32_t> offsets = reader.arena().NewArray<uint32_t>(count);
  ConstantTable& constants = reader.file().constants;
  constants.tags = tags;
  constants.offsets = offsets;
  Tag module_tag = Tag::kUnused;
  for (size_t i = 1; i < count && reader.Has(kSmallestEntryBytes); ++i) {
    const Tag tag = tags[i] = static_cast<Tag>(reader.U1());
    offsets[i] = static_cast<uint32_t>(reader.rest().data() - constants.file);
    if (tag == Tag::kUtf8) {
      ReadUtf8(reader);
    } else if ((tag == kModuleTag || tag == kPackageTag) && reader.version() >= kJava9) {
      module_tag = tag;
      reader.Take(2);
    } else {
      const EntryFormat format = FormatOf(tag);
      const auto number = static_cast<int>(tag);
      reader.Require(format.bytes != 0, "Unknown constant tag {}", number);
      reader.Require(reader.version() >= format.first_version, "Class file version does not support constant tag {}",
                     number);
      reader.Take(format.bytes);
      if (tag == Tag::kLong || tag == Tag::kDouble) {
        reader.Require(i + 1 < count, "Invalid constant pool entry {}", i);
        ++i;
      }
    }
  }
  return module_tag;
}

void RequireTag(ClassReader& reader, int index, Tag tag) {
  reader.Require(reader.TagAt(index) == tag, "Invalid constant pool index {}", index);
}

void CheckHandleTarget(ClassReader& reader, int index) {
  const int member = reader.constants().HandleMemberIndex(index);
  const Tag tag = reader.TagAt(member);
  const auto require = [&](bool holds, const char* expected) {
    if (holds) return;
    reader.Reject("Invalid constant pool index {} in class file {} (not {})", member, reader.class_name(), expected);
  };
  switch (reader.constants().HandleKind(index)) {
    case ReferenceKind::kGetField:
    case ReferenceKind::kGetStatic:
    case ReferenceKind::kPutField:
    case ReferenceKind::kPutStatic:
      return require(tag == Tag::kFieldref, "a field");
    case ReferenceKind::kInvokeVirtual:
    case ReferenceKind::kNewInvokeSpecial:
      return require(tag == Tag::kMethodref, "a method");
    case ReferenceKind::kInvokeStatic:
    case ReferenceKind::kInvokeSpecial:
      return require(tag == Tag::kMethodref || (tag == Tag::kInterfaceMethodref && reader.version() >= kJava8),
                     "a method");
    case ReferenceKind::kInvokeInterface:
      return require(tag == Tag::kInterfaceMethodref, "an interface method");
  }
  reader.Require(false, "Bad method handle kind at constant pool index {}", index);
}

void CheckIndices(ClassReader& reader, int index) {
  const ConstantTable& constants = reader.constants();
  switch (constants.tag(index)) {
    case Tag::kNameAndType:
      RequireTag(reader, constants.First(index), Tag::kUtf8);
      return RequireTag(reader, constants.Second(index), Tag::kUtf8);
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodType:
      return RequireTag(reader, constants.First(index), Tag::kUtf8);
    case Tag::kFieldref:
    case Tag::kMethodref:
    case Tag::kInterfaceMethodref:
      RequireTag(reader, constants.First(index), Tag::kClass);
      return RequireTag(reader, constants.Second(index), Tag::kNameAndType);
    case Tag::kDynamic:
    case Tag::kInvokeDynamic:
      return RequireTag(reader, constants.Second(index), Tag::kNameAndType);
    case Tag::kMethodHandle:
      return CheckHandleTarget(reader, index);
    default:
      return;
  }
}

void CheckNameAndType(ClassReader& reader, int index) {
  const ConstantTable& constants = reader.constants();
  for (const int part : {constants.Second(index), constants.First(index)}) {
    if (!constants.Utf8(part).empty()) continue;
    reader.Reject("Illegal zero length constant pool entry at {} in class {}", part, reader.class_name());
  }
  const bool is_method = constants.NameAndTypeAt(index).descriptor.starts_with('(');
  (is_method ? CheckMethodSignature : CheckFieldSignature)(reader, constants.First(index), constants.Second(index));
}

// The NameAndType is checked on its own, so only its sort is left.
void CheckMember(ClassReader& reader, int index) {
  const ConstantTable& constants = reader.constants();
  const Tag tag = constants.tag(index);
  const auto [name, descriptor] = constants.Member(index);
  const bool is_field = tag == Tag::kFieldref || tag == Tag::kDynamic;
  if (is_field == descriptor.starts_with('(')) RejectSignature(reader, is_field ? "Field" : "Method", name, descriptor);
  reader.Require(tag != Tag::kMethodref || !name.starts_with('<') || name == "<init>",
                 "Bad method name at constant pool index {}", constants.First(constants.Second(index)));
}

void CheckHandleName(ClassReader& reader, int index) {
  const ConstantTable& constants = reader.constants();
  const ReferenceKind kind = constants.HandleKind(index);
  const int name_index = constants.First(constants.Second(constants.HandleMemberIndex(index)));
  const std::string_view name = constants.Utf8(name_index);
  if (kind == ReferenceKind::kNewInvokeSpecial) {
    reader.Require(name == "<init>", "Bad constructor name at constant pool index {}", name_index);
  } else if (kind >= ReferenceKind::kInvokeVirtual) {
    reader.Require(!name.starts_with('<'), "Bad method name at constant pool index {}", name_index);
  }
}

void CheckText(ClassReader& reader, int index) {
  const ConstantTable& constants = reader.constants();
  switch (constants.tag(index)) {
    case Tag::kClass:
      reader.Require(IsValidClassName(constants.Text(index)), R"(Illegal class name "{}")", constants.Text(index));
      return;
    case Tag::kMethodType:
      if (!IsValidMethodDescriptor(constants.Text(index))) RejectSignature(reader, "Method", "", constants.Text(index));
      return;
    case Tag::kNameAndType:
      return CheckNameAndType(reader, index);
    case Tag::kFieldref:
    case Tag::kMethodref:
    case Tag::kInterfaceMethodref:
    case Tag::kDynamic:
    case Tag::kInvokeDynamic:
      return CheckMember(reader, index);
    case Tag::kMethodHandle:
      return CheckHandleName(reader, index);
    default:
      return;
  }
}

}  // namespace

void ReadConstantPool(ClassReader& reader) {
  const Tag module_tag = ReadEntries(reader);
  if (module_tag != Tag::kUnused) {
    CheckedClassFlags(reader, reader.U2());  // Gives the better error if this is a module's file.
    reader.Require(false, "Unknown constant tag {}", static_cast<int>(module_tag));
  }
  const int count = reader.constants().size();
  for (int i = 1; i < count && reader.is_checking(); ++i) CheckIndices(reader, i);
  for (int i = 1; i < count && reader.is_checking(); ++i) CheckText(reader, i);
}

}  // namespace heddle::parsing
