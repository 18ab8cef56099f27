#include "src/vm/ergonomics.h"

#include <algorithm>

#include "src/base/bits.h"
#include "src/base/flags.h"
#include "src/object/address_space.h"

namespace heddle {
namespace {

constexpr uint64_t kHeapGranule = 2 * kMiB;
constexpr uint64_t kSmallestInitialHeap = kMiB;
constexpr uint64_t kLeastDefaultInitialHeap = 8 * kMiB;
// Where MinRAMPercentage of memory is less than this, it sets the limit. Elsewhere the limit is at least this.
constexpr uint64_t kSmallHeap = 125 * kMiB;

constexpr uint64_t kLargestRegion = 512 * kMiB;

constexpr int64_t kDefaultStackKiB = 1024;
constexpr int64_t kSmallestStackKiB = 136;

OptionError Conflict(std::string message) { return {OptionError::kConflict, std::move(message)}; }

uint64_t Share(uint64_t memory, double percent) {
  return static_cast<uint64_t>(std::min(static_cast<double>(memory) * percent / 100, double{kLargestHeap}));
}

uint64_t DefaultMaxHeap(uint64_t memory) {
  const uint64_t small = Share(memory, flags::MinRAMPercentage);
  return small < kSmallHeap ? small : std::max(Share(memory, flags::MaxRAMPercentage), kSmallHeap);
}

MaybeOptionError ChooseCollector() {
  const bool chosen[] = {flags::UseG1GC, flags::UseConcMarkSweepGC, flags::UseSerialGC, flags::UseParallelGC};
  if (std::ranges::count(chosen, true) > 1) return Conflict("Multiple garbage collectors selected");
  if (!std::ranges::contains(chosen, true)) flags::UseG1GC = true;
  if (flags::UseSerialGC) flags::ParallelGCThreads = 1;
  if (flags::G1HeapRegionSize > kLargestRegion)
    return InvalidOption("G1HeapRegionSize may be at most {}m", kLargestRegion / kMiB);
  return {};
}

MaybeOptionError SizeHeap(uint64_t memory) {
  uint64_t& initial = flags::InitialHeapSize;
  uint64_t& limit = flags::MaxHeapSize;
  if (limit == 0) limit = std::max(DefaultMaxHeap(memory), initial);
  if (limit < kHeapGranule) return Conflict("Too small maximum heap");
  if (initial != 0 && initial < kSmallestInitialHeap) return Conflict("Too small initial heap");
  if (initial > limit) return Conflict("Initial heap size set to a larger value than the maximum heap size");
  if (limit > kLargestHeap) {
    return Conflict(
        Format("Too large maximum heap: {} MiB. Heddle's references are 32 bits wide, so the most is -Xmx{}g.",
               limit / kMiB, kLargestHeap / kGiB));
  }
  if (initial == 0) {
    initial = std::max({Share(memory, flags::InitialRAMPercentage), kLeastDefaultInitialHeap, flags::MaxNewSize});
  }
  limit = AlignUp(limit, kHeapGranule);
  initial = AlignUp(std::min(initial, limit), kHeapGranule);
  if (flags::MaxNewSize >= limit) flags::MaxNewSize = limit / 2;
  return {};
}

}  // namespace

MaybeOptionError CompleteFlags(uint64_t physical_memory) {
  if (flags::ThreadStackSize == 0) flags::ThreadStackSize = kDefaultStackKiB;
  if (flags::ThreadStackSize < kSmallestStackKiB) {
    return InvalidOption("The Java thread stack size specified is too small. Specify at least {}k", kSmallestStackKiB);
  }
  if (MaybeOptionError error = ChooseCollector()) return error;
  return SizeHeap(flags::MaxRAM != 0 ? flags::MaxRAM : physical_memory);
}

}  // namespace heddle
