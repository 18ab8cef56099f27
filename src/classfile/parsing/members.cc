#include <algorithm>
#include <utility>
#include <vector>

#include "src/classfile/descriptor.h"
#include "src/classfile/parsing/attributes.h"
#include "src/classfile/parsing/format_rules.h"
#include "src/classfile/parsing/sections.h"

namespace heddle::parsing {
namespace {

constexpr size_t kSmallestMemberBytes = 8;
constexpr size_t kHandlerBytes = 8;
constexpr size_t kParameterBytes = 4;
constexpr int kMostParameterSlots = 255;

template <typename Member>
void CheckDistinct(ClassReader& reader, std::span<Member> members, const char* what) {
  if (!reader.is_checking()) return;
  std::vector<std::pair<std::string_view, std::string_view>> keys;
  keys.reserve(members.size());
  for (const MemberInfo& member : members) {
    keys.emplace_back(reader.Utf8(member.name_index), reader.Utf8(member.descriptor_index));
  }
  std::ranges::sort(keys);
  const auto twin = std::ranges::adjacent_find(keys);
  if (twin == keys.end()) return;
  reader.Require(false, R"(Duplicate {} name "{}" with signature "{}")", what, twin->first, twin->second);
}

Tag ConstantTagFor(Kind kind) {
  switch (kind) {
    case Kind::kLong:
      return Tag::kLong;
    case Kind::kFloat:
      return Tag::kFloat;
    case Kind::kDouble:
      return Tag::kDouble;
    default:
      return Tag::kInteger;
  }
}

void ReadConstantValue(ClassReader& reader, size_t length, FieldInfo& field) {
  reader.Require(field.constant_value_index == 0, "Duplicate ConstantValue attribute");
  reader.Require(length == 2, "Invalid ConstantValue field attribute length {}", length);
  const int index = field.constant_value_index = reader.U2();
  reader.Require(index != 0 && index < reader.constants().size(),
                 "Bad initial value index {} in ConstantValue attribute", index);
  if (!reader.is_checking()) return;
  const std::string_view type = reader.Utf8(field.descriptor_index);
  const Kind kind = KindOf(type.front());
  if (kind != Kind::kReference) {
    reader.Require(reader.TagAt(index) == ConstantTagFor(kind), "Inconsistent constant value type");
    return;
  }
  reader.Require(type.front() == 'L', "Unable to set initial value {}", index);
  reader.Require(reader.TagAt(index) == Tag::kString && type == "Ljava/lang/String;", "Bad string initial value");
}

void ReadField(ClassReader& reader, FieldInfo& field) {
  field.access_flags = CheckedFieldFlags(reader, reader.U2());
  field.name_index = reader.Index(Tag::kUtf8, "Invalid constant pool index {} for field name");
  field.descriptor_index = reader.Index(Tag::kUtf8, "Invalid constant pool index {} for field signature");
  CheckFieldSignature(reader, field.name_index, field.descriptor_index);
  AttributeList list(reader, kOfField);
  while (list.Next()) {
    if (list.kind() == Attribute::kConstantValue && (field.access_flags & kAccStatic) != 0) {
      ReadConstantValue(reader, list.length(), field);
    }
    list.ReadCommon(field);
  }
  field.contended_group = list.contended_group();
}

void ReadHandlers(ClassReader& reader, Code& code) {
  const std::span<ExceptionHandler> handlers = reader.CountedItems<ExceptionHandler>(kHandlerBytes);
  for (ExceptionHandler& handler : handlers) {
    handler.start = reader.U2();
    handler.end = reader.U2();
    handler.handler = reader.U2();
    reader.Require(handler.start < handler.end && handler.end <= code.bytecode.size(), "Illegal exception table range");
    reader.Require(handler.handler < code.bytecode.size(), "Illegal exception table handler");
    handler.catch_type = reader.OptionalIndex(Tag::kClass, "Catch type in exception table has bad constant type");
  }
  code.handlers = handlers;
}

void CheckLineNumbers(ClassReader& reader, const AttributeList& list, const Code& code) {
  const size_t rows = reader.U2();
  reader.Require(list.length() == 2 + (rows * Code::kLineNumberRowBytes), "LineNumberTable attribute has wrong length");
  for (size_t i = 0; i < rows && reader.ok(); ++i) {
    reader.Require(reader.U2() < code.bytecode.size(), "Invalid pc in LineNumberTable");
    reader.U2();
  }
}

void CheckLocalVariables(ClassReader& reader, const AttributeList& list, const Code& code) {
  const std::string_view table = list.name();
  const size_t rows = reader.U2();
  reader.Require(list.length() == 2 + (rows * Code::kLocalVariableRowBytes), "{} has wrong length", table);
  for (size_t i = 0; i < rows && reader.ok(); ++i) {
    const size_t start = reader.U2();
    const size_t length = reader.U2();
    const int name = reader.U2();
    const int type = reader.U2();
    const int local = reader.U2();
    reader.Require(start < code.bytecode.size(), "Invalid start_pc {} in {}", start, table);
    reader.Require(start + length <= code.bytecode.size(), "Invalid length {} in {}", length, table);
    reader.Require(reader.TagAt(name) == Tag::kUtf8, "Name index {} in {} has bad constant type", name, table);
    reader.Require(reader.TagAt(type) == Tag::kUtf8, "Signature index {} in {} has bad constant type", type, table);
    int slots = 1;
    if (list.kind() == Attribute::kLocalVariableTable) {
      CheckFieldSignature(reader, name, type);
      if (reader.ok()) slots = InfoOf(KindOf(reader.Utf8(type).front())).slots;
    } else {
      CheckFieldName(reader, name);
    }
    reader.Require(local + slots <= code.max_locals, "Invalid index {} in {}", local, table);
  }
}

void ReadCode(ClassReader& reader, int argument_slots, Code& code) {
  code.max_stack = reader.U2();
  code.max_locals = reader.U2();
  const uint32_t length = reader.U4();
  reader.Require(argument_slots <= code.max_locals, "Arguments can't fit into locals");
  reader.Require(length > 0 && length <= UINT16_MAX, "Invalid method Code length {}", length);
  code.bytecode = reader.Take(length);
  ReadHandlers(reader, code);
  const Bytes attributes = reader.rest();
  for (AttributeList list(reader, kOfCode); list.Next();) {
    if (list.kind() == Attribute::kLineNumberTable) {
      code.line_number_table_name = list.name_index();
      if (reader.is_checking()) CheckLineNumbers(reader, list, code);
    } else if (list.kind() != Attribute::kStackMapTable && reader.is_checking()) {
      CheckLocalVariables(reader, list, code);
    }
  }
  code.attributes = attributes.first(attributes.size() - reader.rest().size());
}

// 0 for a trusted class, which needs no check against it.
int CheckedArgumentSlots(ClassReader& reader, const MethodInfo& method) {
  if (!reader.is_checking()) return 0;
  const int receiver = (method.access_flags & kAccStatic) != 0 ? 0 : 1;
  const int slots = receiver + ParameterSlots(reader.Utf8(method.descriptor_index));
  reader.Require(slots <= kMostParameterSlots, "Too many arguments in method signature");
  return slots;
}

void ReadMethod(ClassReader& reader, MethodInfo& method) {
  const uint16_t flags = reader.U2();
  method.name_index = reader.Index(Tag::kUtf8, "Illegal constant pool index {} for method name");
  method.descriptor_index = reader.Index(Tag::kUtf8, "Illegal constant pool index {} for method signature");
  CheckMethodSignature(reader, method.name_index, method.descriptor_index);
  method.access_flags = CheckedMethodFlags(reader, flags, reader.Utf8(method.name_index));
  const int argument_slots = CheckedArgumentSlots(reader, method);
  const bool needs_code = (method.access_flags & (kAccNative | kAccAbstract)) == 0;
  for (AttributeList list(reader, kOfMethod); list.Next();) {
    switch (list.kind()) {
      case Attribute::kCode:
        reader.Require(needs_code, "Code attribute in native or abstract methods");
        ReadCode(reader, argument_slots, method.code);
        reader.Require(list.is_fully_read(), "Code segment has wrong length");
        break;
      case Attribute::kExceptions:
        method.exceptions = reader.CountedIndices(Tag::kClass, "Exception name has bad type at constant pool {}");
        reader.Require(list.is_fully_read(), "Exceptions attribute has wrong length");
        break;
      case Attribute::kMethodParameters:
        reader.Require(list.length() == 1 + (reader.U1() * kParameterBytes),
                       "Invalid MethodParameters method attribute length {}", list.length());
        method.parameters = list.body();
        break;
      case Attribute::kParameterAnnotations:
        method.parameter_annotations = list.body();
        break;
      case Attribute::kAnnotationDefault:
        method.annotation_default = list.body();
        break;
      default:
        list.ReadCommon(method);
    }
  }
  reader.Require(!needs_code || !method.code.bytecode.empty(),
                 "Absent Code attribute in method that is not native or abstract");
}

}  // namespace

void ReadFields(ClassReader& reader) {
  const std::span<FieldInfo> fields = reader.CountedItems<FieldInfo>(kSmallestMemberBytes);
  for (FieldInfo& field : fields) ReadField(reader, field);
  CheckDistinct(reader, fields, "field");
  reader.file().fields = fields;
}

void ReadMethods(ClassReader& reader) {
  const std::span<MethodInfo> methods = reader.CountedItems<MethodInfo>(kSmallestMemberBytes);
  for (MethodInfo& method : methods) ReadMethod(reader, method);
  CheckDistinct(reader, methods, "method");
  reader.file().methods = methods;
}

}  // namespace heddle::parsing
