// G1: after a marking, the young pauses also evacuate the old regions that free most for least, a few at a time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/gc/concurrent_plan.h"
#include "src/gc/remembered_sets.h"

namespace heddle::gc {

class G1Plan final : public ConcurrentPlan {
 public:
  explicit G1Plan(const PlanOptions& options);
  ~G1Plan() override { StopBackground(); }

  std::string FindFault(RootSet& roots) override;

 private:
  std::string YoungTitle(YoungKind kind, const char* cause) const override;
  SweepOptions PlanSweep() override;
  bool HasCandidates() const override { return !candidates_.empty(); }
  void DropCandidates() override;
  void AddOldRegions(EvacuationOrders& orders) override;

  size_t GarbageIn(const Region& region) const { return space_.region_bytes() - region.live_bytes; }
  double MillisFor(const Region& region) const;

  std::vector<Region*> candidates_;
  std::optional<RememberedSets> remembered_;
};

}  // namespace heddle::gc
