#pragma once

#include <atomic>
#include <optional>

#include "src/base/memory.h"
#include "src/object/ref.h"
#include "src/threads/continuation.h"
#include "src/threads/thread.h"

namespace heddle {

// A stack that carries one virtual thread at a time, with a guest Thread and an identity of its own. So the collector,
// handshakes and monitors treat it as any other thread, and C++ frames on it keep their `self` when it changes
// carriers.
class Fiber : public NativeObject {
 public:
  using Body = void (*)(Fiber& fiber);

  // Null if the system has no memory for a stack, or the VM no identity. A safepoint.
  static Fiber* Create(Thread& self);
  // A safepoint.
  void Destroy(Thread& self);

  static Fiber& Of(Thread& guest) { return *static_cast<Fiber*>(guest.fiber); }
  Thread& thread() const { return thread_; }

  // Drops whatever was on the stack. The next Enter calls `body`.
  void Restart(Body body);
  // Runs the fiber on the caller's native thread until it yields or its body returns. Both are safepoints.
  void Enter(Thread& host);
  void Yield();
  bool is_done() const { return continuation_->is_done(); }

  // The StackChunk of the continuation that it carries; null while it is idle.
  const Handle chunk;
  // These belong to virtual_threads.cc and FiberPool.
  std::atomic<bool> may_freeze = false;  // It is parked, and has only Java frames to keep.
  std::atomic<bool> ran_lately = false;
  size_t place_in_pool = 0;

 private:
  Fiber(Thread& thread, GuardedStack stack);
  static void Run(Continuation& continuation, void* argument);

  Thread& thread_;
  const GuardedStack stack_;
  Body body_ = nullptr;
  std::optional<Continuation> continuation_;
};

}  // namespace heddle
