#include "src/base/os.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "src/base/container.h"
#include "src/base/flags.h"

namespace heddle::os {
namespace {

int64_t ReadClock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return (now.tv_sec * 1'000'000'000) + now.tv_nsec;
}

int AllowedProcessors() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

ContainerLimits Limits() {
  if (!flags::UseContainerSupport) return {};
  static const ContainerLimits limits = ReadContainerLimits("");
  return limits;
}

}  // namespace

int64_t MonotonicNanos() { return ReadClock(CLOCK_MONOTONIC); }
int64_t WallClockNanos() { return ReadClock(CLOCK_REALTIME); }

int ProcessorCount() {
  if (flags::ActiveProcessorCount > 0) return static_cast<int>(flags::ActiveProcessorCount);
  return std::min(AllowedProcessors(), Limits().processors);
}

size_t PhysicalMemory() { return std::min(static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * kPageSize, Limits().memory); }

bool MapAt(uintptr_t address, size_t bytes) {
  void* wanted = reinterpret_cast<void*>(address);
  constexpr int kMapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
  return mmap(wanted, bytes, PROT_READ | PROT_WRITE, kMapping, -1, 0) == wanted;
}

}  // namespace heddle::os
