#include "src/threads/futex.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <ctime>

#include "src/base/os.h"
#include "src/threads/native_thread.h"

namespace heddle {
namespace {

// A spin has to outlast a partner's wake-up through the kernel (35 us on a virtual machine), or two threads that take
// turns would never find their way from sleeping back to spinning.
constexpr int64_t kLongestSpinNanos = 80'000;
constexpr uint32_t kPausesBetweenYields = 96;
constexpr uint16_t kLargestPenalty = 1023;

void Futex(std::atomic<uint32_t>& word, int operation, uint32_t value, const timespec* until) {
  const int saved_errno = errno;
  syscall(SYS_futex, &word, operation | FUTEX_PRIVATE_FLAG, value, until, nullptr, FUTEX_BITSET_MATCH_ANY);
  errno = saved_errno;
}

void FutexWait(std::atomic<uint32_t>& word, uint32_t expected, int64_t deadline) {
  const timespec until{.tv_sec = deadline / kNanosPerSecond, .tv_nsec = deadline % kNanosPerSecond};
  Futex(word, FUTEX_WAIT_BITSET, expected, deadline == kNoDeadline ? nullptr : &until);
}

void FutexWakeAll(std::atomic<uint32_t>& word) { Futex(word, FUTEX_WAKE, INT_MAX, nullptr); }

constinit std::atomic<uint32_t> futex_slots = 64;

// Older kernels refuse this, and use one large table for all processes.
void* ResizeFutexTable(void* /*unused*/) {
  constexpr int kFutexHash = 78;     // PR_FUTEX_HASH
  constexpr uint64_t kSetSlots = 1;  // PR_FUTEX_HASH_SET_SLOTS
  prctl(kFutexHash, kSetSlots, uint64_t{futex_slots.load()}, uint64_t{0}, uint64_t{0});
  return nullptr;
}

}  // namespace

// Since Linux 6.17 a process has its own table of sleepers, sized by its cores: 16 chains on a small machine, one of
// which every wake-up walks. Resizing can take milliseconds, so it is rare and done in the background.
void ReserveFutexesFor(uint32_t threads) {
  constexpr uint32_t kGrowth = 8;
  uint32_t slots = futex_slots.load(std::memory_order_relaxed);
  if (threads > 2 * slots && futex_slots.compare_exchange_strong(slots, kGrowth * slots)) {
    SpawnNativeThread(ResizeFutexTable);
  }
}

void EventCount::Await(uint32_t ticket) {
  ++sleepers_;
  FutexWait(count_, ticket, kNoDeadline);
  --sleepers_;
}

void EventCount::Announce() {
  ++count_;
  if (sleepers_.load() != 0) FutexWakeAll(count_);
}

void Parker::Post() {
  if (state_.exchange(kPosted) == kSleeping) FutexWakeAll(state_);
}

bool Parker::TakeBySpinning(int64_t deadline) {
  if (skips_left_ != 0) {
    --skips_left_;
    return false;
  }
  if (Spin(deadline)) {
    penalty_ /= 2;
    return true;
  }
  skips_left_ = penalty_;
  penalty_ = std::min<uint16_t>((2 * penalty_) + 1, kLargestPenalty);
  return false;
}

// It yields, so it holds a core only while nobody else wants it. A yield that lasts long counts as a failure even if
// the token has come by then: a sleeper would have been woken sooner.
bool Parker::Spin(int64_t deadline) {
  for (int64_t give_up = 0;;) {
    for (uint32_t i = 0; i < kPausesBetweenYields; ++i) {
      if (TryTake()) return true;
      Pause();
    }
    if (give_up == 0) give_up = std::min(deadline, os::MonotonicNanos() + kLongestSpinNanos);
    sched_yield();
    if (os::MonotonicNanos() >= give_up) return false;
  }
}

bool Parker::TakeBySleeping(int64_t deadline) {
  uint32_t expected = kEmpty;
  if (state_.compare_exchange_strong(expected, kSleeping)) FutexWait(state_, kSleeping, deadline);
  return state_.exchange(kEmpty) == kPosted;
}

}  // namespace heddle
