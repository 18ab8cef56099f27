// Who waits for whom: on monitors, on the locks of java.util.concurrent, in joins and for class initialisers. The world
// is stopped, and nothing here reaches a safepoint.
#pragma once

#include <vector>

#include "src/object/ref.h"
#include "src/threads/safepoint.h"

namespace heddle {

struct WaitEdge {
  enum class On : uint8_t { kNothing, kMonitor, kSynchronizer, kJoin, kInitializer };

  Ref waiter;
  On on = On::kNothing;
  Ref subject;  // The monitor, the synchronizer, the Thread or the mirror.
  Ref holder;   // The Thread that must act first; null if there is none.
};

class WaitForGraph {
 public:
  // Looks up the JDK's fields, which is a safepoint. Call before stopping the world.
  explicit WaitForGraph(Thread& self);

  WaitEdge EdgeFrom(Ref thread) const;

  // Each cycle once, in the order of its edges. It finds those that a thread with a native thread or a fiber is in, or
  // waits for.
  std::vector<std::vector<WaitEdge>> FindDeadlocks(const StopTheWorld& stop) const;

 private:
  WaitEdge EdgeInVm(Ref thread) const;
  WaitEdge EdgeOfParked(Ref thread) const;

  Thread& self_;
  const Klass& ownable_;
  const uint32_t owner_offset_;
  const uint32_t blocker_offset_;
};

}  // namespace heddle
