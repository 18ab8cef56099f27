#include "src/threads/parking.h"

#include "src/threads/java_thread.h"
#include "src/threads/scheduler.h"
#include "src/threads/sync_events.h"

namespace heddle {

void Park(Thread& self, int64_t deadline) {
  JavaThread& me = self.java();
  // Java unparks a pinned virtual thread through its carrier.
  std::atomic<bool>& permit = (self.host() == nullptr ? me : self.host()->java()).permit;
  const auto may_return = [&] {
    return (permit.load() && permit.exchange(false)) || IsInterrupted(self) || scheduler->HasPassed(deadline);
  };
  if (!may_return()) {
    const ScopedStatus status(self, deadline == kNoDeadline ? ThreadStatus::kParked : ThreadStatus::kTimedParked);
    do {
      scheduler->Block(self, deadline, WakeHint::kSoon);
    } while (!may_return());
  }
  EmitSyncEvent(self, SyncEvent::kPark, me.object.get());
}

void Unpark(Thread& self, JavaThread& target) {
  EmitSyncEvent(self, SyncEvent::kUnpark, target.object.get());
  target.permit.store(true);
  scheduler->Wake(target);
}

bool Sleep(Thread& self, int64_t deadline) {
  const ScopedStatus status(self, ThreadStatus::kSleeping);
  while (!TakeInterrupt(self)) {
    if (scheduler->HasPassed(deadline)) return true;
    scheduler->Block(self, deadline, WakeHint::kLate);
  }
  return false;
}

void Interrupt(Thread& self, JavaThread& target) {
  EmitSyncEvent(self, SyncEvent::kInterrupt, target.object.get());
  scheduler->Wake(target);
}

}  // namespace heddle
