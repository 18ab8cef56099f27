// What native threads sleep on. These know nothing of safepoints, and leave errno alone.
#pragma once

#include <atomic>
#include <cstdint>

#include "src/threads/scheduler.h"

namespace heddle {

// About 20 ns each.
inline void Pause(uint32_t times = 1) {
  for (uint32_t i = 0; i < times; ++i) __builtin_ia32_pause();
}

// Lets the kernel find one sleeper quickly among that many threads.
void ReserveFutexesFor(uint32_t threads);

// Waiting for a condition without a lock: take a ticket, test the condition, then await the ticket.
class EventCount {
 public:
  uint32_t Ticket() const { return count_.load(); }
  // May return spuriously.
  void Await(uint32_t ticket);
  // Safe in a signal handler.
  void Announce();

 private:
  std::atomic<uint32_t> count_ = 0;
  std::atomic<uint32_t> sleepers_ = 0;
};

// A token that any thread may post and one thread takes.
class Parker {
 public:
  void Post();
  bool TryTake() { return state_.load(std::memory_order_relaxed) == kPosted && state_.exchange(kEmpty) == kPosted; }
  // These return false if they did not get the token. Spinning is skipped while it has been failing.
  bool TakeBySpinning(int64_t deadline);
  bool TakeBySleeping(int64_t deadline);

 private:
  static constexpr uint32_t kEmpty = 0;
  static constexpr uint32_t kPosted = 1;
  static constexpr uint32_t kSleeping = 2;

  bool Spin(int64_t deadline);

  std::atomic<uint32_t> state_ = kEmpty;
  uint16_t penalty_ = 0;     // What the last failed spin added to skips_left_.
  uint16_t skips_left_ = 1;  // Many threads block only once, and for long.
};

}  // namespace heddle
