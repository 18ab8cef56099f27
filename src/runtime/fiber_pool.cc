#include "src/runtime/fiber_pool.h"

#include <vector>

#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/runtime/exceptions.h"

namespace heddle {
namespace {

// Each costs some 16 KiB, and a microsecond of every pause.
constexpr size_t kWarmFibers = 1024;
// Fibers that are mounted or hold monitors cannot be claimed, and there may be very many of those.
constexpr size_t kLongestSearch = 64;

struct Pool {
  Mutex mutex;
  std::vector<Fiber*> all HEDDLE_GUARDED_BY(mutex);
  std::vector<Fiber*> idle HEDDLE_GUARDED_BY(mutex);
  size_t hand HEDDLE_GUARDED_BY(mutex) = 0;
};

Pool& ThePool() {
  static Immortal<Pool> pool;
  return *pool;
}

// False if the pool has no use for it, and has forgotten it.
bool KeepIdle(Fiber& fiber) {
  Pool& pool = ThePool();
  MutexLock lock(pool.mutex);
  if (pool.idle.size() < kWarmFibers) {
    pool.idle.push_back(&fiber);
    return true;
  }
  pool.all.back()->place_in_pool = fiber.place_in_pool;
  pool.all[fiber.place_in_pool] = pool.all.back();
  pool.all.pop_back();
  return false;
}

}  // namespace

Fiber* TakeIdleFiber() {
  Pool& pool = ThePool();
  MutexLock lock(pool.mutex);
  if (pool.idle.empty()) return nullptr;
  Fiber* fiber = pool.idle.back();
  pool.idle.pop_back();
  return fiber;
}

// The clock algorithm, which spares a switch from keeping any list in order. In the second half of the search a fiber
// that has run lately will do too.
Fiber* ClaimColdFiber(FiberClaim claim) {
  Pool& pool = ThePool();
  MutexLock lock(pool.mutex);
  for (size_t step = 0; pool.all.size() >= kWarmFibers && step < kLongestSearch; ++step) {
    if (++pool.hand >= pool.all.size()) pool.hand = 0;
    Fiber& fiber = *pool.all[pool.hand];
    if (!fiber.may_freeze.load(std::memory_order_relaxed)) continue;
    const bool is_spared = step < kLongestSearch / 2 && fiber.ran_lately.load(std::memory_order_relaxed);
    fiber.ran_lately.store(false, std::memory_order_relaxed);
    if (!is_spared && claim(fiber)) return &fiber;
  }
  return nullptr;
}

void ClaimAllParkedFibers(FiberClaim claim) {
  Pool& pool = ThePool();
  MutexLock lock(pool.mutex);
  for (Fiber* fiber : pool.all) {
    if (fiber->may_freeze.load(std::memory_order_relaxed)) claim(*fiber);
  }
}

Fiber* AddFiber(Thread& self) {
  Fiber* fiber = Fiber::Create(self);
  if (fiber == nullptr) {
    ThrowOutOfMemory(self, "unable to create a stack for a virtual thread");
    return nullptr;
  }
  Pool& pool = ThePool();
  MutexLock lock(pool.mutex);
  fiber->place_in_pool = pool.all.size();
  pool.all.push_back(fiber);
  return fiber;
}

void ReleaseFiber(Thread& self, Fiber& fiber) {
  if (!KeepIdle(fiber)) fiber.Destroy(self);
}

}  // namespace heddle
