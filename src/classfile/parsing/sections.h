// The steps of parsing, in the order of the file. Each fills its part of the reader's ClassFile.
#pragma once

#include "src/classfile/parsing/class_reader.h"

namespace heddle::parsing {

void ReadConstantPool(ClassReader& reader);
void ReadFields(ClassReader& reader);
void ReadMethods(ClassReader& reader);
void ReadClassAttributes(ClassReader& reader);

// The static constraints of JVMS 4.9.1, for a class that is otherwise well formed. A violation is a VerifyError.
void CheckCode(ClassReader& reader, const MethodInfo& method);

}  // namespace heddle::parsing
