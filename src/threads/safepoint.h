#pragma once

#include "src/base/function_ref.h"
#include "src/threads/thread.h"

namespace heddle {

// While this lives, every other thread is safe and stays so, and none attaches or detaches. Constructing it is a
// safepoint: another thread's stop may come first. It does not nest.
class StopTheWorld {
 public:
  explicit StopTheWorld(Thread& self);
  ~StopTheWorld();
  StopTheWorld(const StopTheWorld&) = delete;
  StopTheWorld& operator=(const StopTheWorld&) = delete;

  // The caller included.
  void ForEachThread(FunctionRef<void(Thread&)> visitor) const;

 private:
  Thread& self_;
};

// Runs `operation` while `target` stands at a safepoint, and disturbs no other thread. The operation is given the
// native thread that carries the target, or null if there is none, and the target is not mounted or reused meanwhile.
// It runs on the caller or on the target, may use the caller's handles, and must reach no safepoint. The call is one.
void Handshake(Thread& self, JavaThread& target, FunctionRef<void(Thread* carrier)> operation);

// From now on every other thread blocks for good when it next polls or leaves the safe state. A safepoint.
void HaltWorld(Thread& self);

// ScopedSafe for a thread that is about to sleep: dearer for it, and cheaper for whoever stops it. If the thread is
// safe already it does nothing.
class ScopedBlocked {
 public:
  explicit ScopedBlocked(Thread& self);
  ~ScopedBlocked();
  ScopedBlocked(const ScopedBlocked&) = delete;
  ScopedBlocked& operator=(const ScopedBlocked&) = delete;

 private:
  Thread& self_;
  bool was_running_;
};

}  // namespace heddle
