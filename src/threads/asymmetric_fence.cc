#include "src/threads/asymmetric_fence.h"

#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/base/check.h"
#include "src/base/mutex.h"
#include "src/base/os.h"
#include "src/threads/native_thread.h"

namespace heddle {
namespace {

bool Membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

// For a kernel or a sandbox without membarrier: to take a dirty page away, it must interrupt every core that runs us.
void FenceByPageProtection() {
  static constinit Mutex mutex;
  static void* const page = mmap(nullptr, os::kPageSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  MutexLock lock(mutex);
  HEDDLE_CHECK(page != MAP_FAILED && mprotect(page, os::kPageSize, PROT_READ | PROT_WRITE) == 0);
  ++*static_cast<char*>(page);
  HEDDLE_CHECK(mprotect(page, os::kPageSize, PROT_NONE) == 0);
}

bool HasMembarrier() {
  static const bool registered = Membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
  return registered;
}

}  // namespace

void HeavyFence() {
  if constexpr (kThreadSanitizer) return;
  if (!HasMembarrier() || !Membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) FenceByPageProtection();
}

// Registering waits for a grace period of the kernel's, which takes milliseconds.
void PrepareHeavyFence() {
  if constexpr (kThreadSanitizer) return;
  SpawnNativeThread([](void*) -> void* {
    HasMembarrier();
    return nullptr;
  });
}

}  // namespace heddle
