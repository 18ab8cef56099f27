// When a concurrent cycle starts, how much it slows the mutators, and how much a pause can do. It sees only numbers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/gc/evacuation.h"

namespace heddle::gc {

// Predicts an evacuation's pause from those before it.
class PauseModel {
 public:
  void Record(const EvacuationResult& result, double pause_millis);

  double MillisForEden(size_t eden_bytes) const;
  size_t EdenFor(double millis) const;
  double MillisForOldRegion(size_t live_bytes, size_t remembered_slots) const;
  size_t last_young_copied_bytes() const { return last_young_copied_bytes_; }

 private:
  // Work is measured in bytes copied, with a price in bytes for each root from the old generation.
  double millis_per_work_ = 0;
  double work_per_eden_byte_ = 0;
  size_t last_young_copied_bytes_ = 0;
};

// The heap just after a young pause.
struct Occupancy {
  size_t used_bytes;
  size_t limit_bytes;  // What the old generation may grow to for the live data's sake.
  size_t eden_bytes;
  int64_t nanos;
};

class Pacer {
 public:
  // A negative `initiating_percent` leaves the start of a cycle to the pacer.
  Pacer(size_t max_bytes, int initiating_percent);

  bool IsCycleDue(const Occupancy& now);
  void OnCycleStart(const Occupancy& now);
  // After each young pause within a cycle. Returns how long a mutator is to sleep for each MiB that it allocates.
  int64_t DelayNanosPerMiB(const Occupancy& now);
  void OnCycleEnd(int64_t nanos);

 private:
  size_t Room(const Occupancy& now) const;

  const size_t max_bytes_;
  const int initiating_percent_;
  size_t headroom_bytes_;  // Kept for what is promoted while a cycle runs.
  Occupancy start_ = {};
  size_t most_used_in_cycle_ = 0;
  size_t least_used_since_cycle_ = 0;
  int64_t rested_nanos_ = 0;  // From then on a cycle may start although the heap has not grown.
};

}  // namespace heddle::gc
