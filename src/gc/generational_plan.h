// The Serial and Parallel collectors, and what the concurrent ones start from: young collections while they make room,
// and a full compaction when they do not.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "src/base/function_ref.h"
#include "src/base/memory.h"
#include "src/gc/compaction.h"
#include "src/gc/eden.h"
#include "src/gc/heap.h"
#include "src/gc/log.h"
#include "src/gc/references.h"
#include "src/gc/root_set.h"
#include "src/gc/sizing.h"
#include "src/gc/snapshot.h"
#include "src/gc/space.h"
#include "src/gc/workers.h"

namespace heddle::gc {

// HotSpot's words for a collector, which log viewers and monitoring tools know.
struct PlanNames {
  const char* collector;
  const char* young_bean;
  const char* full_bean;
  const char* cycle_bean = nullptr;
  const char* young_cause = "Allocation Failure";
  const char* full_cause = "Allocation Failure";
};

inline constexpr PlanNames kSerialNames{"Serial", "Copy", "MarkSweepCompact"};
inline constexpr PlanNames kParallelNames{"Parallel", "PS Scavenge", "PS MarkSweep"};

struct PlanOptions {
  HeapLimits limits;
  Parallelism parallelism;
  bool verifies = false;
  LogOptions log = {};
  // The rest is for the concurrent collectors.
  int concurrent_workers = 1;
  double pause_goal_millis = 0;  // 0 adapts it.
  int initiating_percent = -1;   // Negative adapts it.
  bool is_eager = false;         // Every mechanism is to run as often as it can.
};

class GenerationalPlan : public NativeObject {
 public:
  // It is usable only if space().is_mapped().
  GenerationalPlan(const PlanOptions& options, const PlanNames& names);
  virtual ~GenerationalPlan() = default;

  Space& space() { return space_; }
  Eden& eden() { return eden_; }
  size_t UsedBytes();
  size_t CommittedBytes();
  std::span<const heap::PauseTotals> pauses() const { return {pauses_, names_.cycle_bean == nullptr ? 2U : 3U}; }

  // These are for running mutators.
  void RequestMarking(const char* cause) { requested_marking_ = cause; }
  // Whether a concurrent cycle waits for Step.
  virtual bool IsStepDue() const { return false; }
  // How long a mutator is to sleep for each MiB that it allocates, so that a cycle ends in time.
  virtual int64_t DelayNanosPerMiB() const { return 0; }
  // What the mutators' barriers are to serve, or null.
  virtual Snapshot* snapshot() { return nullptr; }

  // For the rest the world is stopped, and no thread keeps a block of eden or a log of what it shaded. `cause` is for
  // the log.
  virtual void Step(RootSet& /*roots*/) {}
  // Collects ever harder until the request can be met. Empty if the heap is full.
  Block CollectAndClaim(RootSet& roots, Request request);
  // False if some objects found no room to move to.
  virtual bool CollectYoung(RootSet& roots, const char* cause);
  void CollectFully(RootSet& roots, const char* cause, Packing packing, SoftPolicy soft_policy);
  void CollectAsLastResort(RootSet& roots);
  // For System.gc(), which is also a hint that the program needs less memory than it did.
  void CollectExplicitly(RootSet& roots);
  // Keeps the softly reachable objects that were used recently, by how much memory is free.
  SoftPolicy LeastRecentlyUsedPolicy() const;
  // See FindHeapFault.
  virtual std::string FindFault(RootSet& roots);

 protected:
  enum PauseKind : uint8_t { kYoungPause, kFullPause, kCyclePause };

  virtual bool IsFullCollectionDue() const;
  // The first step of a full collection.
  virtual void AbandonCycle() {}
  virtual void Pause(RootSet& roots, PauseKind kind, uint64_t id, std::string_view title, FunctionRef<void()> work);

  // Within a pause.
  EvacuationResult Evacuate(RootSet& roots, const EvacuationOrders& orders);
  // The last step of a pause that has emptied eden.
  void RenewEden();

  const PlanOptions options_;
  const PlanNames names_;
  const int64_t start_nanos_;
  const Log log_;
  Space space_;
  Eden eden_;
  Sizing sizing_;
  std::atomic<const char*> requested_marking_ = nullptr;
  uint64_t next_id_ = 0;  // Of a collection or a cycle, in the log.

 private:
  void Verify(RootSet& roots, const char* when, uint64_t id);
  Census CountHeap();

  size_t free_after_pause_;
  int64_t resumed_nanos_;  // When eden was last renewed.
  heap::PauseTotals pauses_[3];
};

}  // namespace heddle::gc
