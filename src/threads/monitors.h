// Java's monitors. An object passed here is never null.
//
// Compiled code inlines the biased paths, with plain loads and stores of the lock word `w`:
//   enter: if (w - bias_word < kMostBiasedHolds) w += 1       (unsigned)
//   exit:  if (w - bias_word - 1 < kMostBiasedHolds) w -= 1
// It then calls the Try functions, and last the full ones.
#pragma once

#include <cstdint>

#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

inline constexpr uint32_t kMostBiasedHolds = 31;

// The uncontended paths of every state. They reach no safepoint, and return false if the full function is needed.
bool TryEnterMonitor(Thread& self, Ref object);
bool TryExitMonitor(Thread& self, Ref object);

// A safepoint. It cannot fail.
void EnterMonitor(Thread& self, Handle object);
// Reaches no safepoint, and leaves a pending exception alone. False if the current Java thread is not the owner.
bool ExitMonitor(Thread& self, Ref object);
bool HoldsMonitor(Thread& self, Ref object);

enum class WaitResult : uint8_t { kReturned, kInterrupted, kNotOwner };

// Object.wait, until `deadline` on the scheduler's clock. A safepoint. With kInterrupted it clears the interrupt.
WaitResult WaitOnMonitor(Thread& self, Handle object, int64_t deadline);
// These reach no safepoint. False if the current Java thread is not the owner.
bool NotifyMonitor(Thread& self, Ref object);
bool NotifyAllOnMonitor(Thread& self, Ref object);

class MonitorLocker {
 public:
  MonitorLocker(Thread& self, Handle object) : self_(self), object_(object) { EnterMonitor(self_, object_); }
  ~MonitorLocker() { ExitMonitor(self_, *object_); }
  MonitorLocker(const MonitorLocker&) = delete;
  MonitorLocker& operator=(const MonitorLocker&) = delete;

 private:
  Thread& self_;
  Handle object_;
};

}  // namespace heddle
