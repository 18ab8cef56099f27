// Copies the live young objects into survivor and old regions, and frees the regions that they leave.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/gc/root_set.h"
#include "src/gc/space.h"
#include "src/gc/workers.h"

namespace heddle::gc {

struct EvacuationLimits {
  uint32_t tenuring_age;  // An object of this age is promoted.
  size_t survivor_bytes;  // And so is any that does not fit in here.
};

struct EvacuationResult {
  size_t collected_bytes = 0;  // Of the ordinary regions that were young.
  size_t copied_bytes = 0;
  size_t survivor_bytes = 0;        // The part of the copies that is still young.
  size_t survived_again_bytes = 0;  // The part that had survived before.
  bool ran_out_of_space = false;    // Some objects stayed where they were. The heap is sound all the same.
};

EvacuationResult EvacuateYoung(Space& space, RootSet& roots, EvacuationLimits limits, Parallelism parallelism);

}  // namespace heddle::gc
