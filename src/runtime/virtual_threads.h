// The continuations of virtual threads. Scheduling, parking, sleeping and I/O are all the JDK's Java code.
#pragma once

#include <cstdint>

#include "src/frames/frame_run.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

// As Continuation.pinnedReason numbers them.
enum class Pinned : int32_t { kNo = 0, kInCriticalSection = 2, kUnderNativeFrame = 3 };

// Starts or resumes the current virtual thread's continuation, until it yields or ends.
void EnterContinuation(Thread& self, Handle continuation);

// `self` is a guest, here and in the next two.
Pinned WhyPinned(const Thread& self);
// From Continuation.doYield's own frame. The thread may be frozen meanwhile, and then its caller is resumed directly.
Pinned YieldContinuation(Thread& self);
// From anywhere in the VM. The thread is not pinned.
void YieldInVm(Thread& self);

// For walking the frames of a continuation that is not running. A safepoint.
void CopySuspendedFrames(Thread& self, Handle continuation, FrameRun& frames);

// Moves parked threads off their fibers, which are roots, so that a collection can free the abandoned ones.
void FreezeParkedThreads(Thread& self);

}  // namespace heddle
