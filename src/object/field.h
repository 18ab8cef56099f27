#pragma once

#include <cstdint>

#include "src/classfile/class_file.h"
#include "src/classfile/descriptor.h"
#include "src/classfile/symbol.h"
#include "src/memory-model/access_mode.h"

namespace heddle {

struct Klass;

struct Field {
  bool is_static() const { return (access_flags & kAccStatic) != 0; }
  bool is_final() const { return (access_flags & kAccFinal) != 0; }
  bool is_volatile() const { return (access_flags & kAccVolatile) != 0; }
  bool is_stable() const { return (info->vm_annotations & kStable) != 0; }
  // Final, and not even reflection may write it: a static, or a field of a record or a hidden class.
  bool is_trusted_final() const;
  AccessMode mode() const { return is_volatile() ? AccessMode::kVolatile : AccessMode::kPlain; }

  Klass* holder = nullptr;
  const FieldInfo* info = nullptr;
  const Symbol* name = nullptr;
  const Symbol* descriptor = nullptr;
  uint32_t offset = 0;  // In the instance; for a static, in the holder's mirror.
  uint16_t access_flags = 0;
  Kind kind = Kind::kVoid;
};

}  // namespace heddle
