// A virtual thread runs on a fiber, and stays on it when it parks, so that it resumes by a plain switch. When the pool
// of fibers runs dry, one that has been parked for long is frozen, and its fiber reused. It is later thawed on any
// fiber.
//
// Monitors belong to the fiber's identity. So a thread is frozen only if it holds none, and only where it has yielded
// from Java code; one that holds a monitor or waits inside the VM keeps its fiber. What is merely biased to the
// identity passes to the fiber's next thread, as it does when any thread ends.
#include "src/runtime/virtual_threads.h"

#include <vector>

#include "src/frames/convention.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/execution_engine.h"
#include "src/runtime/fiber_pool.h"
#include "src/runtime/java_threads.h"
#include "src/runtime/jni_env.h"
#include "src/runtime/stack_chunk.h"
#include "src/threads/java_thread.h"

namespace heddle {
namespace {

constexpr const char* kContinuation = "jdk/internal/vm/Continuation";

constinit BootMethod enter(kContinuation, "enter", "(Ljdk/internal/vm/Continuation;Z)V");
constinit BootMethod do_yield(kContinuation, "doYield", "()I");
constinit BootField continuation_tail(kContinuation, "tail");
constinit BootField thread_continuation("java/lang/VirtualThread", "cont");

// The frames below doYield's own.
Frame ParkedFrames(const Fiber& fiber) { return Frame(fiber.thread().top_frame).Caller(); }

bool HoldsMonitors(Fiber& fiber) {
  for (Frame frame = ParkedFrames(fiber); frame; frame = frame.Caller()) {
    if (frame.holds_monitors()) return true;
  }
  return !JniEnv::Of(fiber.thread()).entered_monitors.empty();
}

// Java's assertions expect sp to differ from bottom, which stays 0, exactly while the continuation is suspended.
void SetSuspended(Thread& self, Ref chunk, bool suspended) {
  heap::Store<int32_t>(self, chunk, known_offsets.chunk_sp, suspended ? 1 : 0);
}

void Bind(Thread& self, Fiber& fiber, Ref chunk) {
  const Ref thread = self.current_thread.get();
  fiber.chunk.set(chunk);
  fiber.thread().deoptimize = engine.deoptimize;  // Thawed frames may be of code that has become invalid.
  fiber.thread().current_thread.set(thread);
  fiber.thread().java().object.set(thread);
  SetIdentity(self, thread, &fiber.thread().java());
}

void Unbind(Thread& self, Fiber& fiber) {
  Thread& guest = fiber.thread();
  SetIdentity(self, guest.current_thread.get(), nullptr);
  fiber.may_freeze.store(false, std::memory_order_relaxed);
  fiber.Restart(nullptr);
  for (RefSlot* root : {fiber.chunk.slot(), &guest.current_thread, &guest.java().object}) root->set(Ref());
}

bool ClaimForFreezing(Thread& self, Fiber& fiber) {
  const Ref chunk = *fiber.chunk;
  if (!chunk || !TryClaimChunk(self, chunk, fiber)) return false;
  if (fiber.may_freeze.load(std::memory_order_relaxed) && !HoldsMonitors(fiber)) return true;
  fiber.may_freeze.store(false, std::memory_order_relaxed);
  ReleaseChunk(self, chunk, &fiber);
  return false;
}

// Gives up the claim. True if the fiber is free now.
bool FreezeClaimed(Thread& self, Fiber& fiber) {
  const bool frozen = Freeze(self, fiber.chunk, ParkedFrames(fiber));
  const Ref chunk = *fiber.chunk;
  if (frozen) Unbind(self, fiber);
  ReleaseChunk(self, chunk, frozen ? nullptr : &fiber);
  return frozen;
}

Fiber* AcquireFiber(Thread& self) {
  if (Fiber* idle = TakeIdleFiber()) return idle;
  Fiber* cold = ClaimColdFiber([&](Fiber& fiber) { return ClaimForFreezing(self, fiber); });
  return cold != nullptr && FreezeClaimed(self, *cold) ? cold : AddFiber(self);
}

void StartBody(Fiber& fiber) {
  Thread& self = fiber.thread();
  const Method& method = enter.Get(self);
  const uint32_t offset = thread_continuation.Offset(self);
  // Not through CallWithSlots, which would pin the thread.
  const Slot arguments[kRegisterArguments] = {ToSlot(heap::Load<Ref>(self, self.current_thread.get(), offset))};
  heddle_call_java(&self, &method, arguments);
}

void ThawBody(Fiber& fiber) {
  thread_local FrameRun frames;
  Thaw(fiber.thread(), *fiber.chunk, frames);
  frames.Resume(fiber.thread(), ToSlot(static_cast<int32_t>(Pinned::kNo)));
}

// The fiber on which the continuation goes on, with its chunk claimed. Null if it throws.
Fiber* FindFiber(Thread& self, Handle continuation) {
  const uint32_t tail = continuation_tail.Offset(self);
  const Handle chunk = self.Keep(heap::Load<Ref>(self, *continuation, tail));
  const bool is_new = !chunk;
  if (is_new) chunk.set(NewInstance(self, *known_classes.stack_chunk));
  if (!chunk) return nullptr;
  if (Fiber* own = ClaimChunk(self, chunk)) return own;
  Fiber* fiber = AcquireFiber(self);
  if (fiber == nullptr) {
    ReleaseChunk(self, *chunk, nullptr);
    return nullptr;
  }
  if (is_new) heap::Store<Ref>(self, *continuation, tail, *chunk);
  Bind(self, *fiber, *chunk);
  fiber->Restart(is_new ? StartBody : ThawBody);
  return fiber;
}

}  // namespace

void EnterContinuation(Thread& self, Handle continuation) {
  Fiber* fiber = FindFiber(self, continuation);
  if (fiber == nullptr) return;
  SetSuspended(self, *fiber->chunk, false);
  fiber->may_freeze.store(false, std::memory_order_relaxed);
  fiber->Enter(self);
  if (fiber->is_done()) {
    self.pending_exception.set(fiber->thread().TakeException());
    Unbind(self, *fiber);
    ReleaseFiber(self, *fiber);
    return;
  }
  fiber->ran_lately.store(true, std::memory_order_relaxed);
  SetSuspended(self, *fiber->chunk, true);
  ReleaseChunk(self, *fiber->chunk, fiber);
}

Pinned WhyPinned(const Thread& self) {
  if (self.pins != 0) return Pinned::kInCriticalSection;
  return self.foreign_calls != 0 ? Pinned::kUnderNativeFrame : Pinned::kNo;
}

Pinned YieldContinuation(Thread& self) {
  if (const Pinned pinned = WhyPinned(self); pinned != Pinned::kNo) return pinned;
  Fiber::Of(self).may_freeze.store(true, std::memory_order_relaxed);
  YieldInVm(self);
  return Pinned::kNo;
}

void YieldInVm(Thread& self) { Fiber::Of(self).Yield(); }

void CopySuspendedFrames(Thread& self, Handle continuation, FrameRun& frames) {
  const Method& yield = do_yield.Get(self);
  const uint32_t tail = continuation_tail.Offset(self);
  const Handle chunk = self.Keep(heap::Load<Ref>(self, *continuation, tail));
  if (!chunk) return;
  const Fiber* fiber = ClaimChunk(self, chunk);
  if (fiber == nullptr) {
    ReadFrozen(self, *chunk, frames);
  } else {
    const Frame top(fiber->thread().top_frame);
    const bool is_do_yield = top.kind() == FrameKind::kInterpreted && top.interpreted().method == &yield;
    frames.CopyFrom(is_do_yield ? top.Caller() : top);
  }
  ReleaseChunk(self, *chunk, fiber);
}

void FreezeParkedThreads(Thread& self) {
  std::vector<Fiber*> claimed;
  ClaimAllParkedFibers([&](Fiber& fiber) {
    if (ClaimForFreezing(self, fiber)) claimed.push_back(&fiber);
    return true;
  });
  for (Fiber* fiber : claimed) {
    if (FreezeClaimed(self, *fiber)) ReleaseFiber(self, *fiber);
  }
}

}  // namespace heddle
