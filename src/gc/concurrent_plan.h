// What G1 and CMS share: young pauses sized to a goal, and a cycle that marks and sweeps the old generation beside the
// mutators. A full collection is only their last resort.
//
//   young pause   promotes all that it can, so that the snapshot is the old generation; shades the roots
//   concurrent    marks; young pauses go on
//   remark        settles References, weak roots and classes; frees the regions without a live object
//   concurrent    sweeps, and gives memory back; young pauses go on
//   cleanup       frees the unloaded classes
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "src/gc/background.h"
#include "src/gc/generational_plan.h"
#include "src/gc/marking.h"
#include "src/gc/pacing.h"
#include "src/gc/sweeping.h"

namespace heddle::gc {

class ConcurrentPlan : public GenerationalPlan, private BackgroundJob {
 public:
  bool IsStepDue() const final { return background_.has_finished() || (is_idle() && requested_marking_ != nullptr); }
  int64_t DelayNanosPerMiB() const final { return background_.has_finished() ? 0 : delay_nanos_per_mib_; }
  Snapshot* snapshot() final { return marking_ ? &marking_->snapshot() : nullptr; }
  void Step(RootSet& roots) final;
  bool CollectYoung(RootSet& roots, const char* cause) final;

 protected:
  enum class YoungKind : uint8_t { kNormal, kConcurrentStart, kMixed };

  ConcurrentPlan(const PlanOptions& options, const PlanNames& names);

  bool is_idle() const { return !marking_ && !sweeping_; }
  double PauseGoalMillis() const;
  // For a plan's destructor, since the thread uses the whole plan.
  void StopBackground();

  // What a collector adds. All are called with the gate closed.
  virtual std::string YoungTitle(YoungKind kind, const char* cause) const = 0;
  // At the remark, when the old regions' live_bytes are known.
  virtual SweepOptions PlanSweep() = 0;
  // Whether old regions from the last marking still wait to be evacuated.
  virtual bool HasCandidates() const { return false; }
  virtual void DropCandidates() {}
  virtual void AddOldRegions(EvacuationOrders& /*orders*/) {}

  PauseModel model_;

 private:
  bool IsFullCollectionDue() const final { return false; }
  void AbandonCycle() final;
  void Pause(RootSet& roots, PauseKind kind, uint64_t id, std::string_view title, FunctionRef<void()> work) final;
  void RunInBackground() final;

  Occupancy MeasureOccupancy();
  Parallelism concurrent_parallelism() const;
  void StartCycle(RootSet& roots, const EvacuationResult& evacuated);
  void Remark(RootSet& roots);
  void EndCycle();
  void PlanNextPause();

  // Running mutators read these, and only pauses write them.
  std::optional<Marking> marking_;
  std::optional<Sweeping> sweeping_;
  int64_t delay_nanos_per_mib_ = 0;

  Pacer pacer_;
  SweepOptions sweep_options_;
  size_t kept_bytes_ = 0;
  bool is_cycle_due_ = false;
  bool last_evacuation_failed_ = false;
  int remark_attempts_ = 0;
  uint64_t cycle_id_ = 0;
  int64_t cycle_start_nanos_ = 0;
  Background background_;  // Last, so that its thread ends first.
};

}  // namespace heddle::gc
