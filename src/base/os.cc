#include "src/base/os.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <ctime>

namespace heddle::os {
namespace {

int64_t ReadClock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return (now.tv_sec * 1'000'000'000) + now.tv_nsec;
}

}  // namespace

int64_t MonotonicNanos() { return ReadClock(CLOCK_MONOTONIC); }
int64_t WallClockNanos() { return ReadClock(CLOCK_REALTIME); }

int ProcessorCount() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

size_t PhysicalMemory() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * kPageSize; }

bool MapAt(uintptr_t address, size_t bytes) {
  void* wanted = reinterpret_cast<void*>(address);
  constexpr int kMapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  return mmap(wanted, bytes, PROT_READ | PROT_WRITE, kMapping, -1, 0) == wanted;
}

}  // namespace heddle::os
