#pragma once

#include <cstddef>

#include "src/base/bits.h"
#include "src/threads/asymmetric_fence.h"

namespace heddle {

// What lies below ThreadContext::stack_limit.
inline constexpr size_t kStackReserve = (kThreadSanitizer ? 512 : 128) * kKiB;

}  // namespace heddle
