#include "src/gc/references.h"

#include "src/object/well_known.h"

namespace heddle::gc {
namespace {

RawRef* NextSlot(uintptr_t reference) { return FieldAt<RawRef>(reference, known_offsets.reference_next); }

int64_t LastUseOf(uintptr_t soft) {
  return __atomic_load_n(FieldAt<int64_t>(soft, known_offsets.soft_timestamp), __ATOMIC_RELAXED);
}

// Empties the lists of one strength. `on_dead` gets each reference whose referent was not reached.
void TakeDiscovered(const TraceResult& trace, ReferenceStrength strength, FunctionRef<void(uintptr_t)> on_dead) {
  for (DiscoveredReferences* discovered : trace.discovered) {
    for (const uintptr_t reference : discovered->of(strength)) {
      if (!trace.update_if_live(ReferentSlot(reference))) on_dead(reference);
    }
    discovered->of(strength).clear();
  }
}

}  // namespace

void SetSoftReferenceClock(int64_t millis) {
  const Klass* soft = known_classes.soft_reference;
  if (soft != nullptr && soft->is_initialized()) *soft->mirror().At<int64_t>(known_offsets.soft_clock) = millis;
}

bool DiscoveredReferences::Discover(uintptr_t reference, const Klass& klass) {
  switch (klass.strength) {
    case ReferenceStrength::kStrong:
      return false;
    case ReferenceStrength::kSoft:
      if (LastUseOf(reference) >= policy_.oldest_kept_use) return false;
      break;
    case ReferenceStrength::kFinal:
      // It has been settled before, and holds its referent for the finalizer.
      if (LoadSlot(NextSlot(reference)) != 0) return false;
      break;
    case ReferenceStrength::kWeak:
    case ReferenceStrength::kPhantom:
      break;
  }
  of(klass.strength).push_back(reference);
  return true;
}

void DiscoveredReferences::Forget(FunctionRef<bool(uintptr_t)> is_settled) {
  for (std::vector<uintptr_t>& list : lists_) std::erase_if(list, is_settled);
}

void SettleReferences(const TraceResult& trace, const CardTable& cards, RefSlot& pending) {
  const auto make_pending = [&](uintptr_t reference) {
    auto* link = FieldAt<RawRef>(reference, known_offsets.reference_discovered);
    *link = pending.get().bits();
    cards.Remember(link);
    pending.set(Ref::FromAddress(reference));
  };
  const auto clear = [&](uintptr_t reference) {
    *ReferentSlot(reference) = 0;
    make_pending(reference);
  };

  // What a revived object reaches may hold references of its own.
  for (std::vector<RawRef*> revived;; revived.clear()) {
    TakeDiscovered(trace, ReferenceStrength::kSoft, clear);
    TakeDiscovered(trace, ReferenceStrength::kWeak, clear);
    TakeDiscovered(trace, ReferenceStrength::kFinal, [&](uintptr_t reference) {
      *NextSlot(reference) = RefTo(reference);
      make_pending(reference);
      revived.push_back(ReferentSlot(reference));
    });
    if (revived.empty()) break;
    trace.keep_alive(revived);
  }
  TakeDiscovered(trace, ReferenceStrength::kPhantom, clear);
}

}  // namespace heddle::gc
