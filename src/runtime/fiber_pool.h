// The fibers of all virtual threads. Every function is thread-safe.
#pragma once

#include "src/base/function_ref.h"
#include "src/runtime/fiber.h"
#include "src/threads/thread.h"

namespace heddle {

// Tries to take a parked fiber from its virtual thread, and says whether it did. It is given one fiber at a time.
using FiberClaim = FunctionRef<bool(Fiber&)>;

// Null if there is none.
Fiber* TakeIdleFiber();
// Null while the pool is small, or if `claim` takes none of those that have been parked longest.
Fiber* ClaimColdFiber(FiberClaim claim);
// Offers `claim` each fiber that may freeze.
void ClaimAllParkedFibers(FiberClaim claim);

// These two are safepoints. The first throws OutOfMemoryError.
Fiber* AddFiber(Thread& self);
void ReleaseFiber(Thread& self, Fiber& fiber);

}  // namespace heddle
