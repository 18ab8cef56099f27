#pragma once

#include <cstdint>

#include "src/classfile/class_file.h"

namespace heddle::parsing {

struct VmAnnotations {
  uint16_t bits = 0;  // Of VmAnnotation.
  uint16_t contended_group = 0;
};

// Searches the body of a RuntimeVisibleAnnotations attribute. A malformed one is no format error, so the search just
// ends at the fault.
VmAnnotations FindVmAnnotations(const ConstantTable& constants, Bytes attribute);

}  // namespace heddle::parsing
