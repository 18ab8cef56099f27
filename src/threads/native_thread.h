#pragma once

#include <cstddef>

#include "src/base/bits.h"
#include "src/threads/asymmetric_fence.h"

namespace heddle {

// What lies below ThreadContext::stack_limit.
inline constexpr size_t kStackReserve = (kThreadSanitizer ? 512 : 128) * kKiB;

// Starts a native thread that nobody joins, and that is not attached. False if the system has none to give.
bool SpawnNativeThread(void* (*body)(void*), void* argument = nullptr, size_t stack_bytes = kStackReserve);

}  // namespace heddle
