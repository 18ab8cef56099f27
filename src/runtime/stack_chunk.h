// The StackChunk of a started Continuation says where its frames are: on a fiber, or frozen in the heap.
//
// Frozen frames are a long[] of their words and an Object[] of their references, so the collector needs to know nothing
// of them, and an abandoned thread's stack dies like any other object. Whoever wants the frames claims the chunk first.
#pragma once

#include "src/frames/frame_run.h"
#include "src/object/ref.h"
#include "src/runtime/fiber.h"
#include "src/threads/thread.h"

namespace heddle {

// Waits while another thread has the claim, and returns the fiber, or null if the frames are frozen. A safepoint.
Fiber* ClaimChunk(Thread& self, Handle chunk);
// Fails unless the chunk is unclaimed and on `fiber`.
bool TryClaimChunk(Thread& self, Ref chunk, const Fiber& fiber);
void ReleaseChunk(Thread& self, Ref chunk, const Fiber* fiber);

// The rest need the claim.

// Copies `frames` into the heap. False, with nothing thrown, if there is no room. A safepoint.
bool Freeze(Thread& self, Handle chunk, Frame frames);
// Copies the frozen frames, for walking only: their references are out of date.
void ReadFrozen(Thread& self, Ref chunk, FrameRun& frames);
// Moves the frozen frames out of the heap. They must run before the next safepoint.
void Thaw(Thread& self, Ref chunk, FrameRun& frames);

}  // namespace heddle
