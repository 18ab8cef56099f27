#include <algorithm>
#include <bit>
#include <vector>

#include "src/classfile/parsing/attributes.h"
#include "src/classfile/parsing/format_rules.h"
#include "src/classfile/parsing/sections.h"

namespace heddle::parsing {
namespace {

constexpr size_t kSmallestBootstrapBytes = 4;
constexpr size_t kSmallestComponentBytes = 6;

void ReadInnerClasses(ClassReader& reader, const AttributeList& list) {
  const std::span<InnerClass> entries = reader.CountedItems<InnerClass>(sizeof(InnerClass));
  for (InnerClass& entry : entries) {
    entry.inner_index = reader.Index(Tag::kClass, "inner_class_info_index {} has bad constant type");
    entry.outer_index = reader.OptionalIndex(Tag::kClass, "outer_class_info_index {} has bad constant type");
    reader.Require(entry.outer_index == 0 || !reader.Text(entry.outer_index).starts_with('['),
                   "Outer class is an array class");
    entry.name_index = reader.OptionalIndex(Tag::kUtf8, "inner_name_index {} has bad constant type");
    reader.Require(entry.inner_index != entry.outer_index, "Class is both outer and inner class");
    entry.access_flags = CheckedInnerClassFlags(reader, reader.U2());
  }
  reader.file().inner_classes = entries;
  if (!reader.is_checking() || reader.version() < kJava5) return;
  std::vector<uint64_t> keys;
  for (const InnerClass& entry : entries) keys.push_back(std::bit_cast<uint64_t>(entry));
  std::ranges::sort(keys);
  reader.Require(std::ranges::adjacent_find(keys) == keys.end(), "Duplicate entry in InnerClasses attribute");
  reader.Require(list.is_fully_read(), "Wrong InnerClasses attribute length");
}

void ReadEnclosingMethod(ClassReader& reader, const AttributeList& list) {
  reader.Require(list.length() == 4, "Wrong EnclosingMethod attribute length {}", list.length());
  reader.file().enclosing_class_index =
      reader.Index(Tag::kClass, "Invalid or out-of-bounds class index in EnclosingMethod attribute");
  reader.file().enclosing_method_index =
      reader.OptionalIndex(Tag::kNameAndType, "Invalid or out-of-bounds method index in EnclosingMethod attribute");
}

void ReadBootstrapMethods(ClassReader& reader, const AttributeList& list) {
  const std::span<BootstrapMethod> methods = reader.CountedItems<BootstrapMethod>(kSmallestBootstrapBytes);
  for (BootstrapMethod& method : methods) {
    method.handle_index = reader.Index(Tag::kMethodHandle, "bootstrap_method_index {} has bad constant type");
    const std::span<uint16_t> arguments = reader.CountedItems<uint16_t>(2);
    for (uint16_t& index : arguments) {
      index = reader.U2();
      reader.Require(IsLoadable(reader.TagAt(index)), "argument_index {} has bad constant type", index);
    }
    method.arguments = arguments;
  }
  reader.Require(list.is_fully_read(), "Bad length on BootstrapMethods");
  reader.file().bootstrap_methods = methods;
}

void CheckBootstrapIndices(ClassReader& reader, bool has_attribute) {
  const ConstantTable& constants = reader.constants();
  const auto count = static_cast<int>(reader.file().bootstrap_methods.size());
  for (int i = 1; i < constants.size() && reader.is_checking(); ++i) {
    if (constants.tag(i) != Tag::kDynamic && constants.tag(i) != Tag::kInvokeDynamic) continue;
    reader.Require(has_attribute, "Missing BootstrapMethods attribute");
    reader.Require(constants.BootstrapIndex(i) < count, "Short length on BootstrapMethods");
  }
}

void ReadRecord(ClassReader& reader, const AttributeList& list) {
  const std::span<MemberInfo> components = reader.CountedItems<MemberInfo>(kSmallestComponentBytes);
  for (MemberInfo& component : components) {
    component.name_index = reader.Index(Tag::kUtf8, "Invalid constant pool index {} for name in Record attribute");
    component.descriptor_index =
        reader.Index(Tag::kUtf8, "Invalid constant pool index {} for descriptor in Record attribute");
    CheckFieldSignature(reader, component.name_index, component.descriptor_index);
    for (AttributeList own(reader, kOfComponent); own.Next();) own.ReadCommon(component);
  }
  reader.Require(list.is_fully_read(), "Record attribute has wrong length");
  reader.file().has_record_attribute = true;
  reader.file().record_components = components;
}

// Those that hold only one index or one list of indices.
void ReadIndices(ClassReader& reader, const AttributeList& list) {
  ClassFile& file = reader.file();
  switch (list.kind()) {
    case Attribute::kSourceFile:
      file.source_file_index = reader.Index(Tag::kUtf8, "Invalid SourceFile attribute at constant pool index {}");
      break;
    case Attribute::kNestHost:
      reader.Require(!list.HasSeen(Attribute::kNestMembers), "Conflicting NestMembers and NestHost attributes");
      file.nest_host_index = reader.Index(Tag::kClass, "Nest-host class_info_index {} has bad constant type");
      break;
    case Attribute::kNestMembers:
      reader.Require(!list.HasSeen(Attribute::kNestHost), "Conflicting NestHost and NestMembers attributes");
      file.nest_members = reader.CountedIndices(Tag::kClass, "Nest member class_info_index {} has bad constant type");
      break;
    case Attribute::kPermittedSubclasses:
      if ((file.access_flags & kAccFinal) != 0) {
        reader.Reject("PermittedSubclasses attribute in final class file {}", reader.class_name());
      }
      file.is_sealed = true;
      file.permitted_subclasses =
          reader.CountedIndices(Tag::kClass, "Permitted subclass class_info_index {} has bad constant type");
      break;
    default:
      return;
  }
  reader.Require(list.is_fully_read(), "Wrong {} attribute length", list.name());
}

}  // namespace

void ReadClassAttributes(ClassReader& reader) {
  MemberInfo common;
  AttributeList list(reader, kOfClass);
  while (list.Next()) {
    switch (list.kind()) {
      case Attribute::kInnerClasses:
        ReadInnerClasses(reader, list);
        break;
      case Attribute::kEnclosingMethod:
        ReadEnclosingMethod(reader, list);
        break;
      case Attribute::kBootstrapMethods:
        ReadBootstrapMethods(reader, list);
        break;
      case Attribute::kRecord:
        ReadRecord(reader, list);
        break;
      default:
        ReadIndices(reader, list);
        list.ReadCommon(common);
    }
  }
  CheckBootstrapIndices(reader, list.HasSeen(Attribute::kBootstrapMethods));
  ClassFile& file = reader.file();
  file.access_flags |= common.access_flags;
  file.signature_index = common.signature_index;
  file.vm_annotations = common.vm_annotations;
  file.annotations = common.annotations;
  file.type_annotations = common.type_annotations;
}

}  // namespace heddle::parsing
