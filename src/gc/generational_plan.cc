#include "src/gc/generational_plan.h"

#include <algorithm>

#include "src/base/check.h"
#include "src/base/format.h"
#include "src/base/os.h"
#include "src/gc/evacuation.h"
#include "src/gc/marking.h"
#include "src/gc/verifier.h"
#include "src/object/class_roots.h"

namespace heddle::gc {
namespace {

constexpr int64_t kNanosPerMilli = 1'000'000;
constexpr int64_t kSoftLifeMillisPerFreeMiB = 1000;
// What reading clean cards takes. That alone is no reason to wake helpers.
constexpr int64_t kCardNanosPerGiB = 150'000;

}  // namespace

GenerationalPlan::GenerationalPlan(const PlanOptions& options, const PlanNames& names)
    : options_(options),
      names_(names),
      start_nanos_(os::MonotonicNanos()),
      log_(options.log, start_nanos_),
      space_(options.limits.max_bytes, options.limits.region_shift),
      eden_(space_),
      sizing_(options.limits),
      free_after_pause_(options.limits.max_bytes),
      resumed_nanos_(start_nanos_),
      pauses_{{.name = names.young_bean}, {.name = names.full_bean}, {.name = names.cycle_bean}} {
  eden_.Reset(sizing_.EdenBudget(free_after_pause_));
  log_.Start(names.collector, space_.region_bytes());
}

Block GenerationalPlan::CollectAndClaim(RootSet& roots, Request request) {
  if (!IsFullCollectionDue() && CollectYoung(roots, names_.young_cause)) {
    if (const Block block = eden_.TryClaim(request)) return block;
  }
  const char* requested = requested_marking_;
  CollectFully(roots, requested != nullptr ? requested : names_.full_cause, Packing::kQuick, LeastRecentlyUsedPolicy());
  if (const Block block = eden_.TryClaim(request)) return block;
  CollectAsLastResort(roots);
  if (const Block block = eden_.TryClaim(request)) return block;
  // Whoever handles the OutOfMemoryError may draw on the reserve.
  if (eden_.RemainingBudget() == 0) eden_.Reset((space_.free_bytes() + 1) / 2);
  return {};
}

bool GenerationalPlan::IsFullCollectionDue() const {
  return requested_marking_ != nullptr || sizing_.IsFullCollectionDue(free_after_pause_);
}

bool GenerationalPlan::CollectYoung(RootSet& roots, const char* cause) {
  bool found_room = false;
  Pause(roots, kYoungPause, next_id_++, Format("Young ({})", cause), [&] {
    found_room = !Evacuate(roots, {.limits = sizing_.evacuation_limits()}).ran_out_of_space;
    RenewEden();
  });
  return found_room;
}

EvacuationResult GenerationalPlan::Evacuate(RootSet& roots, const EvacuationOrders& orders) {
  const int64_t start = os::MonotonicNanos();
  Parallelism parallelism = options_.parallelism;
  const auto used_gib = static_cast<int64_t>((space_.max_bytes() - free_after_pause_) / kGiB);
  parallelism.solo_nanos += std::min(used_gib * kCardNanosPerGiB, 2 * parallelism.solo_nanos);
  EvacuationResult result = gc::Evacuate(space_, roots, orders, parallelism);
  result.millis = Millis(os::MonotonicNanos() - start);
  sizing_.AfterYoung(result, result.millis, Millis(start - resumed_nanos_));
  space_.SetAsideForCopies((result.copied_bytes + result.old_copied_bytes) / 4 * 5);
  return result;
}

void GenerationalPlan::CollectFully(RootSet& roots, const char* cause, Packing packing, SoftPolicy soft_policy) {
  Pause(roots, kFullPause, next_id_++, Format("Full ({})", cause), [&] {
    AbandonCycle();
    requested_marking_ = nullptr;
    Marking marking(space_, Snapshot::Scope::kEverything, soft_policy, options_.parallelism);
    marking.Trace(roots);
    Compact(space_, roots, marking.Finish(roots), packing, options_.parallelism);
    FreeUnloadedClasses();
    sizing_.AfterFull(space_.free_bytes());
    space_.SetAsideForCopies(0);
    const size_t kept_bytes = sizing_.KeptBytes(space_.committed_bytes());
    while (space_.UncommitOneBeyond(kept_bytes)) continue;
    RenewEden();
  });
}

void GenerationalPlan::CollectAsLastResort(RootSet& roots) {
  CollectFully(roots, "Last Resort", Packing::kTight, SoftPolicy::ClearAll());
}

void GenerationalPlan::CollectExplicitly(RootSet& roots) {
  sizing_.ShrinkEden();
  CollectFully(roots, "System.gc()", Packing::kQuick, LeastRecentlyUsedPolicy());
}

SoftPolicy GenerationalPlan::LeastRecentlyUsedPolicy() const {
  const auto free_mib = static_cast<int64_t>(free_after_pause_ / kMiB);
  return {((resumed_nanos_ - start_nanos_) / kNanosPerMilli) - (free_mib * kSoftLifeMillisPerFreeMiB)};
}

void GenerationalPlan::RenewEden() {
  free_after_pause_ = space_.free_bytes();
  eden_.Reset(sizing_.EdenBudget(free_after_pause_));
  resumed_nanos_ = os::MonotonicNanos();
  SetSoftReferenceClock((resumed_nanos_ - start_nanos_) / kNanosPerMilli);
}

void GenerationalPlan::Pause(RootSet& roots, PauseKind kind, uint64_t id, std::string_view title,
                             FunctionRef<void()> work) {
  Verify(roots, "before", id);
  if (log_.is_on()) log_.PauseStart(id, title);
  const Census before = log_.is_on() ? CountHeap() : Census();
  const int64_t start = os::MonotonicNanos();
  work();
  pauses_[kind].nanos += os::MonotonicNanos() - start;
  ++pauses_[kind].count;
  if (log_.is_on()) log_.PauseEnd(id, title, before, CountHeap());
  Verify(roots, "after", id);
}

Census GenerationalPlan::CountHeap() {
  Census census{.used_bytes = UsedBytes(),
                .committed_bytes = CommittedBytes(),
                .eden_target = eden_.RemainingBudget() >> space_.region_shift(),
                .survivor_target = sizing_.evacuation_limits().survivor_bytes >> space_.region_shift()};
  TakeCensus(space_, census);
  return census;
}

std::string GenerationalPlan::FindFault(RootSet& roots) { return FindHeapFault(space_, roots); }

void GenerationalPlan::Verify(RootSet& roots, const char* when, uint64_t id) {
  if (!options_.verifies) return;
  const std::string fault = FindFault(roots);
  if (!fault.empty()) Fatal("the heap is corrupt {} a pause of collection {}: {}", when, id, fault);
}

size_t GenerationalPlan::UsedBytes() {
  // In this order, a region that eden takes meanwhile can only make the result larger.
  const size_t unclaimed = eden_.UnclaimedBytes();
  return space_.UsedBytes() - unclaimed;
}

size_t GenerationalPlan::CommittedBytes() {
  const size_t planned = space_.max_bytes() - space_.free_bytes() + eden_.RemainingBudget();
  return std::min(std::max({options_.limits.initial_bytes, space_.committed_bytes(), planned}), space_.max_bytes());
}

}  // namespace heddle::gc
