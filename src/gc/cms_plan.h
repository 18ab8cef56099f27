// CMS: the sweep turns dead old objects into holes, and promotions fill those. Only a full collection moves an old one.
#pragma once

#include <string>

#include "src/gc/concurrent_plan.h"

namespace heddle::gc {

class CmsPlan final : public ConcurrentPlan {
 public:
  explicit CmsPlan(const PlanOptions& options);
  ~CmsPlan() override { StopBackground(); }

 private:
  std::string YoungTitle(YoungKind kind, const char* cause) const override;
  SweepOptions PlanSweep() override;
};

}  // namespace heddle::gc
