// Copies the live objects of the young regions, and of some old ones, elsewhere, and frees the regions that they leave.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "src/gc/remembered_sets.h"
#include "src/gc/root_set.h"
#include "src/gc/space.h"
#include "src/gc/workers.h"

namespace heddle::gc {

struct EvacuationLimits {
  uint32_t tenuring_age;               // An object of this age is promoted.
  size_t survivor_bytes;               // And so is any that does not fit in here,
  size_t largest_survivor = SIZE_MAX;  // or is larger than this.
};

struct EvacuationOrders {
  EvacuationLimits limits;
  RememberedSets* remembered = nullptr;   // To be kept up to date.
  std::vector<Region*> old_regions = {};  // Tracked by `remembered`, and not pinned.
};

struct EvacuationResult {
  // These are of the young generation.
  size_t collected_bytes = 0;  // Without humongous objects.
  size_t copied_bytes = 0;
  size_t survivor_bytes = 0;        // The part of the copies that is still young.
  size_t survived_again_bytes = 0;  // The part that had survived before.

  size_t old_copied_bytes = 0;
  size_t dirty_cards = 0;
  size_t remembered_slots = 0;
  double millis = 0;
  bool ran_out_of_space = false;               // Some objects stayed where they were. The heap is sound all the same.
  std::vector<uintptr_t> young_in_place = {};  // The live objects that did not move, and are not old.
};

EvacuationResult Evacuate(Space& space, RootSet& roots, const EvacuationOrders& orders, Parallelism parallelism);

}  // namespace heddle::gc
