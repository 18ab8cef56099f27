// Replaces a compiled frame by interpreter frames.
#pragma once

#include <cstdint>

#include "src/object/slot.h"
#include "src/threads/thread.h"

namespace heddle::compiler {

enum class DeoptCause : uint8_t {
  kTrap,         // A speculation has failed.
  kInvalidated,  // A call has returned into code whose dependencies no longer hold.
  kException,    // A call has thrown, and the code has no edge for that.
};

// What the stub copies onto the stack. `word_count` words follow. The stub frees it with FreeNative.
struct FrameReplacement {
  uintptr_t new_sp;
  uint64_t word_count;
  Slot result;
};

// The registers are saved below `return_slot`, which holds the return address of a site in the frame. A safepoint. If
// an exception is pending afterwards, the stub throws it into the new frames.
FrameReplacement* Deoptimize(Thread& self, uintptr_t* return_slot, DeoptCause cause, Slot result);

}  // namespace heddle::compiler
