#pragma once

#include <string>

#include "src/object/method.h"

namespace heddle {

// What the instruction at `bci` could not do and which expression was null, in the words of JEP 358. Empty if that
// instruction cannot have thrown a NullPointerException itself. Touches no heap.
std::string DescribeNullPointer(const Method& method, int bci);

}  // namespace heddle
