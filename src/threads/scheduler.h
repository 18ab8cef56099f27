// The one door to blocking and time. Monitors, park, sleep, VmLock, thread start and the clocks all come through here.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle {

class JavaThread;
class Thread;

inline constexpr int64_t kNoDeadline = INT64_MAX;
inline constexpr int64_t kNanosPerMilli = 1'000'000;
inline constexpr int64_t kNanosPerSecond = 1'000'000'000;

enum class WakeHint : uint8_t {
  kSoon,  // The wake-up may come soon enough to be worth spinning for.
  kLate,
  kUnmount,  // Give up the carrier. Only if CanUnmount has just said so, and with a deadline only in Object.wait.
};

class Scheduler {
 public:
  // Blocks in the safe state until a Wake, or until MonotonicNanos reaches `deadline`. A Wake that came since the last
  // Block counts, whatever it was meant for, so callers loop on a condition of their own. A safepoint.
  virtual void Block(Thread& self, int64_t deadline, WakeHint hint) = 0;
  // A thread that unmounts may be kept from running for as long as all carriers are busy, so no other thread must come
  // to depend on it while it is woken. Reaches no safepoint.
  virtual bool CanUnmount(Thread& /*self*/) { return false; }
  // Reaches no safepoint. The target may have ended.
  virtual void Wake(JavaThread& target) = 0;
  // A safepoint.
  virtual void Yield(Thread& self) = 0;
  // Whether another thread can make progress while this one spins.
  virtual bool MaySpin() = 0;

  // Runs `body` on a thread that is attached as `identity` and has `stack_bytes` for Java frames, then detaches it.
  // False if the system has no thread to give.
  virtual bool Start(JavaThread& identity, size_t stack_bytes, void (*body)(Thread&)) = 0;

  virtual int64_t MonotonicNanos() = 0;
  virtual int64_t WallClockNanos() = 0;

  // The deadline that lies `count` units of `unit_nanos` ahead. However far off, it is not kNoDeadline, since a
  // thread that waits for it is still in a timed wait.
  int64_t DeadlineAfter(int64_t count, int64_t unit_nanos = 1) {
    int64_t deadline = 0;
    const bool overflows = __builtin_mul_overflow(count, unit_nanos, &deadline) ||
                           __builtin_add_overflow(deadline, MonotonicNanos(), &deadline);
    return overflows || deadline == kNoDeadline ? kNoDeadline - 1 : deadline;
  }
  bool HasPassed(int64_t deadline) { return deadline != kNoDeadline && MonotonicNanos() >= deadline; }

 protected:
  ~Scheduler() = default;
};

// Native threads on futexes, unless another is chosen before the first thread attaches.
extern constinit Scheduler* scheduler;

}  // namespace heddle
