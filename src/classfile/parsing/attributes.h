// Reading a list of attributes (JVMS 4.7).
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "src/classfile/parsing/class_reader.h"

namespace heddle::parsing {

// What a list belongs to, as bits.
enum Owner : uint8_t { kOfClass = 1, kOfField = 2, kOfMethod = 4, kOfCode = 8, kOfComponent = 16 };

enum class Attribute : uint8_t {
  kCode,
  kLineNumberTable,
  kLocalVariableTable,
  kStackMapTable,
  kLocalVariableTypeTable,
  kSignature,
  kExceptions,
  kAnnotations,
  kConstantValue,
  kMethodParameters,
  kSourceFile,
  kInnerClasses,
  kNestHost,
  kNestMembers,
  kBootstrapMethods,
  kEnclosingMethod,
  kDeprecated,
  kSynthetic,
  kInvisibleAnnotations,
  kTypeAnnotations,
  kInvisibleTypeAnnotations,
  kParameterAnnotations,
  kInvisibleParameterAnnotations,
  kAnnotationDefault,
  kSourceDebugExtension,
  kRecord,
  kPermittedSubclasses,
};

// `for (AttributeList list(reader, kOfField); list.Next();)` stops at each attribute that has a meaning for this owner
// and version, with the reader at its body. It rejects a second one of a kind that may appear only once.
class AttributeList {
 public:
  AttributeList(ClassReader& reader, Owner owner)
      : reader_(reader), owner_(owner), left_(reader.U2()), start_(reader.rest()) {}

  bool Next();

  Attribute kind() const { return kind_; }
  std::string_view name() const;
  uint16_t name_index() const { return name_index_; }
  // As the file states it. That it overruns the file is noticed only by Next, so that a more exact complaint can win.
  size_t length() const { return length_; }
  Bytes body() const { return start_.first(std::min(length_, start_.size())); }
  bool is_fully_read() const { return start_.size() - reader_.rest().size() == length_; }
  bool HasSeen(Attribute kind) const { return (seen_ >> static_cast<int>(kind) & 1) != 0; }

  // Takes the attribute if it is one that classes and all their members may have.
  void ReadCommon(MemberInfo& info);
  // For a field's annotations: the index of the name of its @Contended group, or 0.
  uint16_t contended_group() const { return contended_group_; }

 private:
  bool Recognize();

  ClassReader& reader_;
  Owner owner_;
  int left_;
  Bytes start_;  // The rest of the file, from the body on.
  size_t length_ = 0;
  Attribute kind_ = Attribute::kCode;
  uint16_t name_index_ = 0;
  uint16_t contended_group_ = 0;
  uint32_t seen_ = 0;
};

}  // namespace heddle::parsing
