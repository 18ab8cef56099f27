// CMS: the sweep turns dead old objects into holes, and promotions fill those. Only a full collection moves an old one.
#pragma once

#include <string>

#include "src/base/format.h"
#include "src/gc/concurrent_plan.h"

namespace heddle::gc {

class CmsPlan final : public ConcurrentPlan {
 public:
  explicit CmsPlan(const PlanOptions& options)
      : ConcurrentPlan(options, {"Concurrent Mark Sweep", "ParNew", "MarkSweepCompact", "ConcurrentMarkSweep"}) {}
  ~CmsPlan() override { StopBackground(); }

 private:
  std::string YoungTitle(YoungKind kind, const char* cause) const override {
    return kind == YoungKind::kConcurrentStart ? "Initial Mark" : Format("Young ({})", cause);
  }
  SweepOptions PlanSweep() override { return {.makes_holes = true}; }
};

}  // namespace heddle::gc
