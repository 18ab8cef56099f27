#pragma once

#include "src/base/function_ref.h"
#include "src/threads/thread.h"

namespace heddle {

// The attached threads. Only this package uses it; others use src/threads/safepoint.h.
class World {
 public:
  // Makes a new thread known, and running as `identity`.
  static void Join(Thread& self, JavaThread& identity);
  // Afterwards no other thread refers to `self` or can reach it through its identity.
  static void Leave(Thread& self);

  static void Stop(Thread& self);
  static void Resume();
  static void ForEachThread(FunctionRef<void(Thread&)> visitor);

  static ThreadState StateOf(const Thread& thread) { return thread.state_.load(); }
};

}  // namespace heddle
