#pragma once

#include <cstddef>

#include "src/threads/thread.h"

namespace heddle {

// Lets go of what the VM holds only to be quick, before a collection that is expected to find all garbage. A safepoint.
void PrepareForUnloading(Thread& self);

// Call before a loader defines a class from a file of this size. Metadata that has grown asks the collector to look for
// dead classes, since the heap alone may never fill. Past -XX:MaxMetaspaceSize this throws OutOfMemoryError.
bool MakeRoomForClass(Thread& self, size_t file_bytes);

}  // namespace heddle
