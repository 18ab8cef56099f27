#include "src/threads/parking.h"

#include "src/threads/java_thread.h"
#include "src/threads/scheduler.h"
#include "src/threads/sync_events.h"

namespace heddle {

// Polling loops park or sleep for a few nanoseconds in order to leave the core to others. So both block at least once,
// even if the deadline has passed by then, and such a short park does not spin.
constexpr int64_t kLongestBackOffNanos = 200'000;

void Park(Thread& self, int64_t deadline) {
  JavaThread& me = self.java();
  // Java unparks a pinned virtual thread through its carrier.
  std::atomic<bool>& permit = (self.host() == nullptr ? me : self.host()->java()).permit;
  const auto is_released = [&] { return (permit.load() && permit.exchange(false)) || IsInterrupted(self); };
  if (!is_released()) {
    const ScopedStatus status(self, deadline == kNoDeadline ? ThreadStatus::kParked : ThreadStatus::kTimedParked);
    const bool is_back_off = deadline != kNoDeadline && deadline - scheduler->MonotonicNanos() < kLongestBackOffNanos;
    do {
      scheduler->Block(self, deadline, is_back_off ? WakeHint::kLate : WakeHint::kSoon);
    } while (!is_released() && !scheduler->HasPassed(deadline));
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
  for (bool has_blocked = false; !TakeInterrupt(self); has_blocked = true) {
    if (has_blocked && scheduler->HasPassed(deadline)) return true;
    scheduler->Block(self, deadline, WakeHint::kLate);
  }
  return false;
}

void Interrupt(Thread& self, JavaThread& target) {
  EmitSyncEvent(self, SyncEvent::kInterrupt, target.object.get());
  scheduler->Wake(target);
}

}  // namespace heddle
