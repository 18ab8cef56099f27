// The rules for access flags, names and descriptors (JVMS 4.1 to 4.6). A violation fails the reader.
#pragma once

#include <cstdint>
#include <string_view>

#include "src/classfile/parsing/class_reader.h"

namespace heddle::parsing {

// These return the flags without the bits that have no meaning, and with those that old compilers left out.
uint16_t CheckedClassFlags(ClassReader& reader, uint16_t flags);
uint16_t CheckedInnerClassFlags(ClassReader& reader, uint16_t flags);
uint16_t CheckedFieldFlags(ClassReader& reader, uint16_t flags);
uint16_t CheckedMethodFlags(ClassReader& reader, uint16_t flags, std::string_view name);

// These take the indices of Utf8 constants, and let a trusted class pass.
void CheckFieldName(ClassReader& reader, int name_index);
void CheckFieldSignature(ClassReader& reader, int name_index, int descriptor_index);
void CheckMethodSignature(ClassReader& reader, int name_index, int descriptor_index);

// `what` is "Field" or "Method".
void RejectSignature(ClassReader& reader, const char* what, std::string_view name, std::string_view descriptor);

}  // namespace heddle::parsing
