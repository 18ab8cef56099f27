#include "src/runtime/fiber.h"

#include "src/object/roots.h"
#include "src/runtime/java_threads.h"
#include "src/threads/java_thread.h"
#include "src/threads/native_thread.h"

namespace heddle {
namespace {

// A guard costs two of the 65,530 mappings that Linux allows by default. Java frames check their own limit.
constexpr size_t kMostGuardedStacks = 8192;

StackPool& Stacks() {
  static Immortal<StackPool> stacks(StackBytesFor(0) + kStackReserve, kMostGuardedStacks);
  return *stacks;
}

}  // namespace

Fiber::Fiber(Thread& thread, GuardedStack stack) : chunk(GlobalRoots().Add(Ref())), thread_(thread), stack_(stack) {
  thread.fiber = this;
}

Fiber* Fiber::Create(Thread& self) {
  const std::optional<GuardedStack> stack = Stacks().Take();
  if (!stack) return nullptr;
  if (JavaThread* identity = JavaThread::Allocate()) {
    return new Fiber(self.CreateGuest(*identity, stack->end, stack->base), *stack);
  }
  Stacks().GiveBack(*stack);
  return nullptr;
}

void Fiber::Destroy(Thread& self) {
  GlobalRoots().Remove(chunk);
  self.DestroyGuest(thread_);
  Stacks().Discard(stack_);
  delete this;
}

void Fiber::Restart(Body body) {
  {
    // A handshake may be walking the old frames.
    MutexLock lock(thread_.java().claim);
    thread_.top_frame = nullptr;
  }
  thread_.handles.PopTo({});
  body_ = body;
  continuation_.emplace(stack_, Run, this);
}

void Fiber::Run(Continuation& /*continuation*/, void* argument) {
  Fiber& fiber = *static_cast<Fiber*>(argument);
  fiber.thread_.Poll();
  fiber.body_(fiber);
  fiber.thread_.SwitchToHost();
}

void Fiber::Enter(Thread& host) {
  host.SwitchToGuest(thread_);
  continuation_->Enter();
  host.Poll();
}

void Fiber::Yield() {
  thread_.SwitchToHost();
  continuation_->Yield();
  thread_.Poll();
}

}  // namespace heddle
