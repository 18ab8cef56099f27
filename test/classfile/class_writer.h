// Builds class files for tests, byte by byte, so that a test can put any defect in.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "src/classfile/class_file.h"
#include "src/classfile/opcodes.h"

namespace heddle {

using Buffer = std::vector<uint8_t>;

inline Buffer operator+(Buffer left, const Buffer& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

inline Buffer U2s(std::initializer_list<size_t> values) {
  Buffer bytes;
  for (const size_t value : values) bytes.insert(bytes.end(), {uint8_t(value >> 8), uint8_t(value)});
  return bytes;
}

inline Buffer U4(size_t value) { return U2s({value >> 16, value}); }

inline Buffer Counted(const std::vector<Buffer>& items) {
  Buffer bytes = U2s({items.size()});
  for (const Buffer& item : items) bytes = std::move(bytes) + item;
  return bytes;
}

// `Assemble(Opcode::kBipush, 42, Opcode::kIreturn)`: one byte each.
template <typename... Parts>
Buffer Assemble(Parts... parts) {
  return {static_cast<uint8_t>(parts)...};
}

class ClassWriter {
 public:
  size_t Constant(Tag tag, const Buffer& body) {
    pool_ = std::move(pool_) + Assemble(tag) + body;
    const size_t index = pool_size_;
    pool_size_ += tag == Tag::kLong || tag == Tag::kDouble ? 2 : 1;
    return index;
  }
  size_t Utf8(std::string_view text) {
    return Constant(Tag::kUtf8, U2s({text.size()}) + Buffer(text.begin(), text.end()));
  }
  size_t Class(std::string_view class_name) { return Constant(Tag::kClass, U2s({Utf8(class_name)})); }
  size_t NameAndType(std::string_view member, std::string_view descriptor) {
    return Constant(Tag::kNameAndType, U2s({Utf8(member), Utf8(descriptor)}));
  }
  size_t Member(Tag tag, std::string_view member, std::string_view descriptor) {
    return Constant(tag, U2s({Class("Other"), NameAndType(member, descriptor)}));
  }

  Buffer Attribute(std::string_view kind, const Buffer& body) { return U2s({Utf8(kind)}) + U4(body.size()) + body; }
  Buffer Code(size_t locals, const Buffer& bytecode, const std::vector<Buffer>& handlers = {},
              const std::vector<Buffer>& own = {}) {
    return Attribute("Code", U2s({8, locals}) + U4(bytecode.size()) + bytecode + Counted(handlers) + Counted(own));
  }
  Buffer Declaration(size_t flags, std::string_view member, std::string_view descriptor,
                     const std::vector<Buffer>& own = {}) {
    return U2s({flags, Utf8(member), Utf8(descriptor)}) + Counted(own);
  }
  void AddStaticMethod(std::string_view descriptor, const Buffer& code) {
    methods.push_back(Declaration(kAccStatic, "m", descriptor, {code}));
  }

  Buffer Finish() {
    const Buffer names = U2s({access_flags, Class(name), Class("java/lang/Object"), 0});
    return U4(0xcafebabe) + U2s({minor, major, pool_size_}) + pool_ + names + Counted(fields) + Counted(methods) +
           Counted(attributes);
  }

  size_t major = 69;
  size_t minor = 0;
  size_t access_flags = kAccPublic | kAccSuper;
  std::string_view name = "Sample";
  std::vector<Buffer> fields;
  std::vector<Buffer> methods;
  std::vector<Buffer> attributes;

 private:
  Buffer pool_;
  size_t pool_size_ = 1;
};

}  // namespace heddle
