#include "src/gc/cms_plan.h"

#include "src/base/format.h"

namespace heddle::gc {
namespace {

constexpr PlanNames kNames{.collector = "Concurrent Mark Sweep",
                           .young_bean = "ParNew",
                           .full_bean = "MarkSweepCompact",
                           .cycle_bean = "ConcurrentMarkSweep"};

}  // namespace

CmsPlan::CmsPlan(const PlanOptions& options) : ConcurrentPlan(options, kNames) {}

std::string CmsPlan::YoungTitle(YoungKind kind, const char* cause) const {
  return kind == YoungKind::kConcurrentStart ? "Initial Mark" : Format("Young ({})", cause);
}

SweepOptions CmsPlan::PlanSweep() { return {.makes_holes = true}; }

}  // namespace heddle::gc
