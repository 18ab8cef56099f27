#pragma once

#include <cstdint>

#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

// System.arraycopy, with all its checks. It reaches a safepoint only when it throws.
void ArrayCopy(Thread& self, Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t length);

// Object.clone. `original` is not null.
Ref Clone(Thread& self, Handle original);

}  // namespace heddle
