// java.nio's views of native memory.
#pragma once

#include <cstdint>

#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

// The buffer does not own the memory.
Ref NewDirectBuffer(Thread& self, void* address, int64_t capacity);

// Null and -1 if `buffer` is not a direct buffer.
void* DirectBufferAddress(Thread& self, Handle buffer);
int64_t DirectBufferCapacity(Thread& self, Handle buffer);

}  // namespace heddle
