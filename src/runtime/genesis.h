#pragma once

#include "src/threads/thread.h"

namespace heddle {

// Loads the well-known classes, finds their fields, and makes the primitive types, their arrays and the first mirrors.
// It runs no Java code. The boot class path is open.
bool CreateCoreClasses(Thread& self);

}  // namespace heddle
