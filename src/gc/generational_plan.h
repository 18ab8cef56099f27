// The stop-the-world collector: young collections while they make room, and a full compaction when they do not.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/base/function_ref.h"
#include "src/base/memory.h"
#include "src/gc/compaction.h"
#include "src/gc/eden.h"
#include "src/gc/references.h"
#include "src/gc/root_set.h"
#include "src/gc/sizing.h"
#include "src/gc/space.h"
#include "src/gc/workers.h"

namespace heddle::gc {

struct PlanOptions {
  HeapLimits limits;
  Parallelism parallelism;
  bool verifies = false;
  bool prints = false;
};

class GenerationalPlan : public NativeObject {
 public:
  // It is usable only if space().is_mapped().
  explicit GenerationalPlan(const PlanOptions& options);

  Space& space() { return space_; }
  Eden& eden() { return eden_; }
  size_t UsedBytes();
  size_t CommittedBytes();

  // For these the world is stopped, and no thread keeps a block of eden. `cause` is for the log.
  // Collects ever harder until the request can be met. Empty if the heap is full.
  Block CollectAndClaim(RootSet& roots, Request request);
  // False if some objects found no room to move to.
  bool CollectYoung(RootSet& roots, const char* cause);
  void CollectFully(RootSet& roots, const char* cause, Packing packing, SoftPolicy soft_policy);
  // Keeps the softly reachable objects that were used recently, by how much memory is free.
  SoftPolicy LeastRecentlyUsedPolicy() const;

 private:
  void Pause(RootSet& roots, const char* kind, const char* cause, FunctionRef<void()> collect);
  void Verify(RootSet& roots, const char* when);

  const PlanOptions options_;
  Space space_;
  Eden eden_;
  Sizing sizing_;
  size_t free_after_pause_;
  uint64_t pause_count_ = 0;
  const int64_t start_nanos_;
  int64_t resumed_nanos_;  // When the last pause ended.
};

}  // namespace heddle::gc
