#include "src/gc/concurrent_plan.h"

#include <algorithm>
#include <utility>

#include "src/base/os.h"
#include "src/object/class_roots.h"

namespace heddle::gc {
namespace {

// While little is old and live, or survivors die soon, a larger eden saves copying, and pauses may be long for it.
// Otherwise the copying is the same at any size, and only the pauses differ.
constexpr double kRelaxedGoalMillis = 200;
constexpr double kTightGoalMillis = 5;
constexpr size_t kLargeLiveBytes = 128 * kMiB;
// The part of a mixed pause that is for eden.
constexpr double kMixedEdenShare = 0.3;

// A thread's last few shaded objects may lead to any number of others, so the remark hands them back to the concurrent
// marker. It does not always, because a program can keep reviving weakly reachable objects.
constexpr int kMostRemarkAttempts = 3;

constexpr const char* kCycleTitle = "Concurrent Mark Cycle";

}  // namespace

ConcurrentPlan::ConcurrentPlan(const PlanOptions& options, const PlanNames& names)
    : GenerationalPlan(options, names),
      pacer_(options.limits.max_bytes, options.is_eager ? 0 : options.initiating_percent),
      background_(*this) {}

void ConcurrentPlan::Pause(RootSet& roots, PauseKind kind, uint64_t id, std::string_view title,
                           FunctionRef<void()> work) {
  background_.gate().Close();
  GenerationalPlan::Pause(roots, kind, id, title, work);
  background_.gate().Open();
}

void ConcurrentPlan::StopBackground() {
  background_.gate().Close();
  background_.Cancel();
  background_.gate().Open();
}

bool ConcurrentPlan::CollectYoung(RootSet& roots, const char* cause) {
  if (background_.has_finished()) Step(roots);
  YoungKind kind = is_idle() && HasCandidates() ? YoungKind::kMixed : YoungKind::kNormal;
  if (is_idle() && (is_cycle_due_ || requested_marking_ != nullptr)) kind = YoungKind::kConcurrentStart;

  bool failed = false;
  Pause(roots, kYoungPause, next_id_++, YoungTitle(kind, cause), [&] {
    EvacuationOrders orders{.limits = sizing_.evacuation_limits()};
    if (kind == YoungKind::kConcurrentStart) {
      DropCandidates();
      orders.limits.tenuring_age = 0;
    }
    AddOldRegions(orders);
    const EvacuationResult result = Evacuate(roots, orders);
    failed = result.ran_out_of_space;
    model_.Record(result, result.millis);
    if (kind == YoungKind::kConcurrentStart) StartCycle(roots, result);
    PlanNextPause();
    RenewEden();
  });
  // What could not move has stayed where it was, and the regions that were freed may do for the next attempt.
  return !(std::exchange(last_evacuation_failed_, failed) && failed);
}

double ConcurrentPlan::PauseGoalMillis() const {
  if (options_.pause_goal_millis != 0) return options_.pause_goal_millis;
  const bool may_be_large = sizing_.live_bytes() >= kLargeLiveBytes || is_cycle_due_ || !is_idle();
  return may_be_large && sizing_.survivors_live_long() ? kTightGoalMillis : kRelaxedGoalMillis;
}

Occupancy ConcurrentPlan::MeasureOccupancy() {
  return {.used_bytes = space_.max_bytes() - space_.free_bytes() - space_.hole_bytes(),
          .limit_bytes = sizing_.occupancy_limit(),
          .eden_bytes = sizing_.eden_bytes(),
          .nanos = os::MonotonicNanos()};
}

void ConcurrentPlan::PlanNextPause() {
  const bool is_mixed = is_idle() && HasCandidates();
  if (is_idle()) {
    is_cycle_due_ = pacer_.IsCycleDue(MeasureOccupancy()) && !is_mixed;
  } else if (!options_.is_eager) {
    delay_nanos_per_mib_ = pacer_.DelayNanosPerMiB(MeasureOccupancy());
  }
  sizing_.LimitEden(model_.EdenFor(PauseGoalMillis() * (HasCandidates() ? kMixedEdenShare : 1)));
  if (is_mixed || !is_idle()) {
    // The next pause may be a mixed one, which can overrun the goal.
    const double most_mib = 2 * PauseGoalMillis() / model_.MillisForOldRegion(kMiB, 0);
    space_.SetAsideForCopies(std::min(static_cast<size_t>(most_mib) * kMiB, space_.free_bytes() / 8) +
                             model_.last_young_copied_bytes());
  }
}

Parallelism ConcurrentPlan::concurrent_parallelism() const {
  return {.workers = options_.concurrent_workers, .solo_nanos = options_.parallelism.solo_nanos, .crew = Crew::kCycle};
}

void ConcurrentPlan::StartCycle(RootSet& roots, const EvacuationResult& evacuated) {
  requested_marking_ = nullptr;
  is_cycle_due_ = false;
  remark_attempts_ = 0;
  cycle_id_ = next_id_++;
  cycle_start_nanos_ = os::MonotonicNanos();
  pacer_.OnCycleStart(MeasureOccupancy());
  marking_.emplace(space_, Snapshot::Scope::kOld, LeastRecentlyUsedPolicy(), concurrent_parallelism());
  marking_->ShadeRoots(roots, evacuated.young_in_place);
  background_.Start();
}

void ConcurrentPlan::RunInBackground() {
  Gate& gate = background_.gate();
  if (marking_) {
    if (remark_attempts_ == 0) log_.PhaseStart(cycle_id_, kCycleTitle);
    return marking_->TraceConcurrently(gate);
  }
  sweeping_->Run(sweep_options_, concurrent_parallelism().Behind(gate));
  while (!gate.is_cancelled() && space_.UncommitOneBeyond(kept_bytes_)) gate.Yield();
}

void ConcurrentPlan::Step(RootSet& roots) {
  if (!background_.has_finished()) {
    if (IsStepDue()) CollectYoung(roots, requested_marking_);
  } else if (!marking_) {
    Pause(roots, kCyclePause, cycle_id_, "Cleanup", [&] {
      FreeUnloadedClasses();
      EndCycle();
    });
    log_.PhaseEnd(cycle_id_, kCycleTitle, cycle_start_nanos_);
  } else {
    Pause(roots, kCyclePause, cycle_id_, "Remark", [&] { Remark(roots); });
  }
}

void ConcurrentPlan::Remark(RootSet& roots) {
  if (++remark_attempts_ == kMostRemarkAttempts || !marking_->snapshot().HasUnscanned()) {
    sweeping_.emplace(space_, marking_->Finish(roots));
    marking_.reset();
    sizing_.AfterMarking(sweeping_->marked_bytes());
    kept_bytes_ = sizing_.KeptBytes(space_.committed_bytes());
    sweep_options_ = PlanSweep();
  }
  background_.Start();
}

void ConcurrentPlan::EndCycle() {
  background_.Cancel();
  marking_.reset();
  sweeping_.reset();
  delay_nanos_per_mib_ = 0;
  pacer_.OnCycleEnd(os::MonotonicNanos());
}

void ConcurrentPlan::AbandonCycle() {
  if (!is_idle()) {
    EndCycle();
    ForgetMarks(space_);
    log_.PhaseEnd(cycle_id_, kCycleTitle, cycle_start_nanos_);
  }
  DropCandidates();
  is_cycle_due_ = last_evacuation_failed_ = false;
}

}  // namespace heddle::gc
