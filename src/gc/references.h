// Soft, weak, final and phantom references: found while tracing, and settled after it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/base/function_ref.h"
#include "src/gc/card_table.h"
#include "src/gc/object_layout.h"

namespace heddle::gc {

// A soft reference keeps its referent if it was last used at this time of SoftReference.clock, or later.
struct SoftPolicy {
  static constexpr SoftPolicy KeepAll() { return {INT64_MIN}; }
  static constexpr SoftPolicy ClearAll() { return {INT64_MAX}; }

  int64_t oldest_kept_use;
};

void SetSoftReferenceClock(int64_t millis);

// The References that one worker has met whose referents it did not follow.
class DiscoveredReferences {
 public:
  explicit DiscoveredReferences(SoftPolicy policy) : policy_(policy) {}

  // False if this reference is as good as strong, and the caller must follow the referent.
  bool Discover(uintptr_t reference, const Klass& klass);
  void Forget(FunctionRef<bool(uintptr_t)> is_settled);
  std::vector<uintptr_t>& of(ReferenceStrength strength) { return lists_[static_cast<int>(strength)]; }

 private:
  SoftPolicy policy_;
  std::vector<uintptr_t> lists_[static_cast<int>(ReferenceStrength::kPhantom) + 1];
};

// What settling needs from the trace that has just ended.
struct TraceResult {
  std::span<DiscoveredReferences* const> discovered;
  // If the slot's object was reached, brings the slot up to date and returns true.
  FunctionRef<bool(RawRef*)> update_if_live;
  // Goes on tracing from these slots, which may discover more.
  FunctionRef<void(std::span<RawRef* const>)> keep_alive;
};

// Clears the references to dead objects, revives those with finalizers, and chains both onto `pending`.
void SettleReferences(const TraceResult& trace, const CardTable& cards, RefSlot& pending);

}  // namespace heddle::gc
