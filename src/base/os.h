#pragma once

#include <cstddef>
#include <cstdint>

namespace heddle::os {

inline constexpr size_t kPageSize = 4096;

int64_t MonotonicNanos();
int64_t WallClockNanos();

// The cores and the memory that this process may use.
int ProcessorCount();
size_t PhysicalMemory();

// Maps zeroed, writable memory at exactly `address`; pages are backed on first touch. False if the range is taken.
[[nodiscard]] bool MapAt(uintptr_t address, size_t bytes);

}  // namespace heddle::os
