// LockSupport's permit, sleep and interrupts. Deadlines are on the scheduler's monotonic clock.
#pragma once

#include <cstdint>

#include "src/threads/thread.h"

namespace heddle {

// Returns with the permit, on an interrupt, which it leaves set, or at the deadline. A safepoint.
void Park(Thread& self, int64_t deadline);
void Unpark(Thread& self, JavaThread& target);

// False on an interrupt, which it clears. A safepoint.
bool Sleep(Thread& self, int64_t deadline);

// Makes the target notice its interrupt flag, which the caller has set.
void Interrupt(Thread& self, JavaThread& target);

}  // namespace heddle
