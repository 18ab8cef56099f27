#include "src/gc/plan_choice.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "src/base/flags.h"
#include "src/base/format.h"
#include "src/base/os.h"
#include "src/gc/cms_plan.h"
#include "src/gc/g1_plan.h"

namespace heddle::gc {
namespace {

constexpr size_t kSmallHeap = 128 * kMiB;
constexpr size_t kSmallestRegion = 256 * kKiB;
constexpr size_t kFewestRegions = 32;
// Each worker may leave two regions nearly empty.
constexpr size_t kRegionsPerWorker = 32;
// About twice what it takes to wake a helper.
constexpr int64_t kSoloNanos = 200'000;

size_t RegionBytes() {
  const size_t usual = flags::MaxHeapSize < kSmallHeap ? kSmallestRegion : kMiB;
  const size_t wanted = flags::G1HeapRegionSize == 0 ? usual : std::bit_ceil(flags::G1HeapRegionSize);
  return std::max(std::min(wanted, std::bit_floor(flags::MaxHeapSize / kFewestRegions)), kSmallestRegion);
}

int WorkerCount(size_t region_count) {
  const int64_t wanted = flags::ParallelGCThreads > 0 ? flags::ParallelGCThreads : os::ProcessorCount();
  const auto affordable = static_cast<int64_t>(region_count / kRegionsPerWorker);
  return static_cast<int>(std::clamp<int64_t>(std::min(wanted, affordable), 1, kMostWorkers));
}

int ConcurrentWorkerCount(int workers) {
  return static_cast<int>(
      std::clamp<int64_t>(flags::ConcGCThreads > 0 ? flags::ConcGCThreads : (workers + 2) / 4, 1, kMostWorkers));
}

PlanOptions OptionsFromFlags(std::FILE* log) {
  const size_t region_bytes = RegionBytes();
  const size_t max_bytes = AlignUp<size_t>(flags::MaxHeapSize, region_bytes);
  const int workers = WorkerCount(max_bytes / region_bytes);
  return {
      .limits = {.initial_bytes = std::min<size_t>(flags::InitialHeapSize, max_bytes),
                 .max_bytes = max_bytes,
                 .young_bytes = std::min<size_t>(flags::MaxNewSize, max_bytes),
                 .max_tenuring_age =
                     static_cast<uint32_t>(std::clamp<int64_t>(flags::MaxTenuringThreshold, 0, ClassWord::Age::kMax)),
                 .region_shift = std::countr_zero(region_bytes),
                 .new_ratio = static_cast<size_t>(flags::NewRatio),
                 .survivor_ratio = static_cast<size_t>(flags::SurvivorRatio),
                 .largest_survivor = flags::PretenureSizeThreshold},
      .parallelism = {.workers = workers, .solo_nanos = flags::StressGC ? 0 : kSoloNanos},
      .verifies = flags::VerifyHeap,
      .log = {.file = log, .details = flags::PrintGCDetails},
      .concurrent_workers = ConcurrentWorkerCount(workers),
      .pause_goal_millis = static_cast<double>(flags::MaxGCPauseMillis),
      .initiating_percent = static_cast<int>(flags::UseG1GC ? flags::InitiatingHeapOccupancyPercent
                                                            : flags::CMSInitiatingOccupancyFraction),
      .is_eager = flags::StressGC,
  };
}

std::FILE* OpenLog() {
  if (flags::GCLogFile == "stdout") return stdout;
  if (flags::GCLogFile == "stderr") return stderr;
  return std::fopen(std::string(flags::GCLogFile).c_str(), "we");
}

GenerationalPlan* NewPlan(const PlanOptions& options) {
  if (flags::UseG1GC) return new G1Plan(options);
  if (flags::UseConcMarkSweepGC) return new CmsPlan(options);
  return new GenerationalPlan(options, flags::UseSerialGC ? kSerialNames : kParallelNames);
}

}  // namespace

GenerationalPlan* MakePlanFromFlags(std::string& error) {
  HEDDLE_CHECK(flags::MaxHeapSize != 0 && flags::MaxHeapSize <= kLargestHeap);
  const bool logs = flags::PrintGC || flags::PrintGCDetails;
  std::FILE* log = logs ? OpenLog() : nullptr;
  if (logs && log == nullptr) {
    error = Format("Error opening log file '{}': {}", flags::GCLogFile, std::strerror(errno));
    return nullptr;
  }
  GenerationalPlan* plan = NewPlan(OptionsFromFlags(log));
  if (plan->space().is_mapped()) return plan;
  error = Format("Could not reserve enough space for {}KB object heap", flags::MaxHeapSize / kKiB);
  return nullptr;
}

}  // namespace heddle::gc
