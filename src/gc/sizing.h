// How large the generations are and when the old one is collected. It sees only numbers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "src/gc/evacuation.h"

namespace heddle::gc {

struct HeapLimits {
  size_t initial_bytes;
  size_t max_bytes;
  size_t young_bytes;  // 0 adapts it.
  uint32_t max_tenuring_age;
  int region_shift;
  // For these 0 means no limit, or the default.
  size_t new_ratio = 0;
  size_t survivor_ratio = 0;
  size_t largest_survivor = 0;
};

class Sizing {
 public:
  explicit Sizing(const HeapLimits& limits);

  // `running_millis` is how long the program ran before the pause.
  void AfterYoung(const EvacuationResult& result, double pause_millis, double running_millis);
  void AfterFull(size_t free_bytes);
  void AfterMarking(size_t live_bytes);
  // What a pause goal allows. A fixed young size overrides it.
  void LimitEden(size_t bytes);
  // Forgets that eden had grown very large.
  void ShrinkEden();

  size_t eden_bytes() const { return std::min(eden_bytes_, eden_limit_); }
  size_t live_bytes() const { return live_bytes_; }
  size_t occupancy_limit() const { return occupancy_limit_ + survivor_bytes_; }
  bool survivors_live_long() const;
  // Memory beyond this can go back to the system.
  size_t KeptBytes(size_t committed_bytes) const;

  // How much may be allocated before the next collection. 0 if the heap counts as full.
  size_t EdenBudget(size_t free_bytes) const;
  EvacuationLimits evacuation_limits() const;
  // `free_bytes` is what the last collection left.
  bool IsFullCollectionDue(size_t free_bytes) const;

 private:
  size_t region_bytes() const { return size_t{1} << limits_.region_shift; }
  void AdaptEden(double pause_millis, double running_millis);
  void AdaptTenuring(const EvacuationResult& result);

  const HeapLimits limits_;
  size_t eden_bytes_;
  size_t eden_limit_ = SIZE_MAX;
  size_t live_bytes_ = 0;  // As of the last marking.
  size_t survivor_bytes_ = 0;
  size_t occupancy_limit_;
  size_t free_after_full_;
  uint32_t tenuring_age_;
  double survival_ = 0.5;  // The part of the young generation that is expected to survive.
  double resurvival_ = 0;  // The part of the survivors that has been surviving again.
  double last_pause_millis_ = 0;
};

}  // namespace heddle::gc
