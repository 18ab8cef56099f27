// The fixed places that let a 32-bit word name an object or a class without a base register.
//
//   0          null and the fields behind it: unmapped, so compiled code may let a null access fault
//   256 MiB    class space: a class word, less its flag bits, is the address of a Klass
//   1280 MiB   free for side tables that want a 32-bit address
//   2 GiB      the heap: a reference is an address divided by 8
//   32 GiB
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/base/bits.h"

namespace heddle {

inline constexpr int kRefShift = 3;
inline constexpr size_t kObjectAlignment = size_t{1} << kRefShift;

inline constexpr size_t kNullGuardBytes = 64 * kKiB;
inline constexpr uintptr_t kClassSpaceStart = 256 * kMiB;
inline constexpr size_t kClassSpaceBytes = kGiB;
inline constexpr uintptr_t kHeapStart = 2 * kGiB;
inline constexpr size_t kLargestHeap = (size_t{1} << (32 + kRefShift)) - kHeapStart;

}  // namespace heddle
