#include "src/classfile/parsing/attributes.h"

#include <iterator>
#include <string_view>

#include "src/classfile/parsing/vm_annotations.h"

namespace heddle::parsing {
namespace {

constexpr int kOfDeclaration = kOfClass | kOfField | kOfMethod;
constexpr int kOfAnnotated = kOfDeclaration | kOfComponent;

struct AttributeRule {
  std::string_view name;
  int owners;
  int first_version = 0;
  bool may_repeat = false;
};

// In the order of Attribute, which has the frequent ones first.
constexpr AttributeRule kRules[] = {
    {"Code", kOfMethod},
    {"LineNumberTable", kOfCode, 0, true},
    {"LocalVariableTable", kOfCode, 0, true},
    {"StackMapTable", kOfCode, kJava6},
    {"LocalVariableTypeTable", kOfCode, kJava5, true},
    {"Signature", kOfAnnotated, kJava5},
    {"Exceptions", kOfMethod},
    {"RuntimeVisibleAnnotations", kOfAnnotated, kJava5},
    {"ConstantValue", kOfField, 0, true},  // Ignored in an instance field, so the field's reader decides.
    {"MethodParameters", kOfMethod},
    {"SourceFile", kOfClass},
    {"InnerClasses", kOfClass},
    {"NestHost", kOfClass, kJava11},
    {"NestMembers", kOfClass, kJava11},
    {"BootstrapMethods", kOfClass, kJava7},
    {"EnclosingMethod", kOfClass, kJava5},
    {"Deprecated", kOfDeclaration, 0, true},
    {"Synthetic", kOfDeclaration, 0, true},
    {"RuntimeInvisibleAnnotations", kOfAnnotated, kJava5},
    {"RuntimeVisibleTypeAnnotations", kOfAnnotated, kJava5},
    {"RuntimeInvisibleTypeAnnotations", kOfAnnotated, kJava5},
    {"RuntimeVisibleParameterAnnotations", kOfMethod, kJava5},
    {"RuntimeInvisibleParameterAnnotations", kOfMethod, kJava5},
    {"AnnotationDefault", kOfMethod, kJava5},
    {"SourceDebugExtension", kOfClass},
    {"Record", kOfClass, kJava16},
    {"PermittedSubclasses", kOfClass, kJava17},
};
static_assert(std::size(kRules) == static_cast<size_t>(Attribute::kPermittedSubclasses) + 1);

// As messages call it.
const char* NameOf(Owner owner) {
  switch (owner) {
    case kOfClass:
      return "classfile";
    case kOfField:
      return "field";
    case kOfMethod:
      return "method";
    case kOfCode:
      return "code";
    default:
      return "Record component";
  }
}

}  // namespace

std::string_view AttributeList::name() const { return kRules[static_cast<int>(kind_)].name; }

bool AttributeList::Next() {
  do {
    reader_.Seek(start_);
    reader_.Take(length_);
    if (left_-- == 0 || !reader_.ok()) return false;
    name_index_ = reader_.U2();
    length_ = reader_.U4();
    start_ = reader_.rest();
    if (reader_.TagAt(name_index_) != Tag::kUtf8) {
      reader_.Require(owner_ != kOfClass, "Attribute name has bad constant pool index {}", name_index_);
      reader_.Require(owner_ != kOfField, "Invalid field attribute index {}", name_index_);
      reader_.Require(false, "Invalid {} attribute name index {}", NameOf(owner_), name_index_);
    }
  } while (!Recognize());
  return true;
}

bool AttributeList::Recognize() {
  const std::string_view text = reader_.Utf8(name_index_);
  for (const AttributeRule& rule : kRules) {
    if (rule.name != text) continue;
    if ((rule.owners & owner_) == 0 || reader_.version() < rule.first_version) return false;
    kind_ = static_cast<Attribute>(&rule - kRules);
    if (HasSeen(kind_) && !rule.may_repeat) {
      const bool names_owner = owner_ != kOfClass && (rule.owners == kOfAnnotated || rule.first_version == kJava5);
      reader_.Require(!names_owner, "Multiple {} attributes for {}", text, NameOf(owner_));
      return reader_.Require(false, "Multiple {} attributes", text);
    }
    seen_ |= uint32_t{1} << static_cast<int>(kind_);
    return true;
  }
  return false;
}

void AttributeList::ReadCommon(MemberInfo& info) {
  switch (kind_) {
    case Attribute::kSignature:
      reader_.Require(length_ == 2, "Invalid Signature attribute length {}", length_);
      info.signature_index = reader_.Index(Tag::kUtf8, "Invalid Signature attribute at constant pool index {}");
      break;
    case Attribute::kSynthetic:
      info.access_flags |= kAccSynthetic;
      [[fallthrough]];
    case Attribute::kDeprecated:
      reader_.Require(length_ == 0, "Invalid {} {} attribute length {}", name(), NameOf(owner_), length_);
      break;
    case Attribute::kAnnotations:
      info.annotations = body();
      if (reader_.options().privileged) {
        const VmAnnotations found = FindVmAnnotations(reader_.constants(), body());
        info.vm_annotations = found.bits;
        contended_group_ = found.contended_group;
      }
      break;
    case Attribute::kTypeAnnotations:
      info.type_annotations = body();
      break;
    default:
      break;
  }
}

}  // namespace heddle::parsing
