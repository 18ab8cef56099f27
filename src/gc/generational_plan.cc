#include "src/gc/generational_plan.h"

#include <algorithm>
#include <cstdio>

#include "src/base/check.h"
#include "src/base/format.h"
#include "src/base/os.h"
#include "src/gc/evacuation.h"
#include "src/gc/marking.h"
#include "src/gc/verifier.h"

namespace heddle::gc {
namespace {

constexpr int64_t kNanosPerMilli = 1'000'000;
constexpr int64_t kSoftLifeMillisPerFreeMiB = 1000;
constexpr const char* kAllocationFailure = "Allocation Failure";

double Millis(int64_t nanos) { return static_cast<double>(nanos) / kNanosPerMilli; }

}  // namespace

GenerationalPlan::GenerationalPlan(const PlanOptions& options)
    : options_(options),
      space_(options.limits.max_bytes, options.limits.region_shift),
      eden_(space_),
      sizing_(options.limits),
      free_after_pause_(options.limits.max_bytes),
      start_nanos_(os::MonotonicNanos()),
      resumed_nanos_(start_nanos_) {
  eden_.Reset(sizing_.EdenBudget(free_after_pause_));
}

Block GenerationalPlan::CollectAndClaim(RootSet& roots, Request request) {
  if (!sizing_.IsFullCollectionDue(free_after_pause_) && CollectYoung(roots, kAllocationFailure)) {
    if (const Block block = eden_.TryClaim(request)) return block;
  }
  CollectFully(roots, kAllocationFailure, Packing::kQuick, LeastRecentlyUsedPolicy());
  if (const Block block = eden_.TryClaim(request)) return block;
  CollectFully(roots, "Last Resort", Packing::kTight, SoftPolicy::ClearAll());
  if (const Block block = eden_.TryClaim(request)) return block;
  // Whoever handles the OutOfMemoryError may draw on the reserve.
  if (eden_.RemainingBudget() == 0) eden_.Reset((space_.free_bytes() + 1) / 2);
  return {};
}

bool GenerationalPlan::CollectYoung(RootSet& roots, const char* cause) {
  EvacuationResult result;
  Pause(roots, "Young", cause, [&] {
    const int64_t start = os::MonotonicNanos();
    result = EvacuateYoung(space_, roots, sizing_.evacuation_limits(), options_.parallelism);
    sizing_.AfterYoung(result, Millis(os::MonotonicNanos() - start), Millis(start - resumed_nanos_));
  });
  return !result.ran_out_of_space;
}

void GenerationalPlan::CollectFully(RootSet& roots, const char* cause, Packing packing, SoftPolicy soft_policy) {
  Pause(roots, "Full", cause, [&] {
    const std::vector<size_t> live_bytes = MarkLiveObjects(space_, roots, soft_policy, options_.parallelism);
    Compact(space_, roots, live_bytes, packing, options_.parallelism);
    sizing_.AfterFull(space_.free_bytes());
  });
}

SoftPolicy GenerationalPlan::LeastRecentlyUsedPolicy() const {
  const auto free_mib = static_cast<int64_t>(free_after_pause_ / kMiB);
  return {((resumed_nanos_ - start_nanos_) / kNanosPerMilli) - (free_mib * kSoftLifeMillisPerFreeMiB)};
}

void GenerationalPlan::Pause(RootSet& roots, const char* kind, const char* cause, FunctionRef<void()> collect) {
  Verify(roots, "before");
  const size_t used_before = options_.prints ? UsedBytes() : 0;
  const int64_t start = os::MonotonicNanos();
  collect();
  free_after_pause_ = space_.free_bytes();
  eden_.Reset(sizing_.EdenBudget(free_after_pause_));
  resumed_nanos_ = os::MonotonicNanos();
  SetSoftReferenceClock((resumed_nanos_ - start_nanos_) / kNanosPerMilli);
  if (options_.prints) {
    const std::string line =
        Format("[{:.3f}s][info][gc] GC({}) Pause {} ({}) {}M->{}M({}M) {:.3f}ms\n",
               Millis(resumed_nanos_ - start_nanos_) / 1000, pause_count_, kind, cause, used_before / kMiB,
               UsedBytes() / kMiB, CommittedBytes() / kMiB, Millis(resumed_nanos_ - start));
    std::fputs(line.c_str(), stdout);
    std::fflush(stdout);
  }
  Verify(roots, "after");
  ++pause_count_;
}

void GenerationalPlan::Verify(RootSet& roots, const char* when) {
  if (!options_.verifies) return;
  const std::string fault = FindHeapFault(space_, roots);
  if (!fault.empty()) Fatal("the heap is corrupt {} collection {}: {}", when, pause_count_, fault);
}

size_t GenerationalPlan::UsedBytes() {
  // In this order, a region that eden takes meanwhile can only make the result larger.
  const size_t unclaimed = eden_.UnclaimedBytes();
  return space_.UsedBytes() - unclaimed;
}

size_t GenerationalPlan::CommittedBytes() {
  const size_t touched = space_.regions().size() * space_.region_bytes();
  const size_t planned = space_.max_bytes() - space_.free_bytes() + eden_.RemainingBudget();
  return std::min(std::max({options_.limits.initial_bytes, touched, planned}), space_.max_bytes());
}

}  // namespace heddle::gc
