// What follows a concurrent marking: freeing the regions without a live object at once, and then, beside the mutators,
// covering the dead objects in the others with fillers.
//
// A dead object may refer to a region that has been reused. So until a region is swept, a young pause skips the
// unmarked objects below its unswept_top.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "src/gc/remembered_sets.h"
#include "src/gc/space.h"
#include "src/gc/workers.h"

namespace heddle::gc {

struct SweepOptions {
  bool makes_holes = false;              // Promotions may reuse the dead space.
  RememberedSets* remembered = nullptr;  // To be filled from the live objects.
};

class Sweeping {
 public:
  // With the world stopped. `marked_bytes` is what the marking returned. It sets the old regions' live_bytes.
  Sweeping(Space& space, std::span<const size_t> marked_bytes);

  // Of the objects that the marking decided on.
  size_t marked_bytes() const { return marked_bytes_; }

  // Inside the gate. Unless it is cancelled, the bitmap is clear afterwards.
  void Run(SweepOptions options, Parallelism parallelism);

 private:
  struct Job {
    Region* region;
    uintptr_t top;  // A pause that promotes above it remembers those objects' references itself.
  };

  Space& space_;
  std::vector<Job> jobs_;
  size_t marked_bytes_ = 0;
};

// Undoes an unfinished marking or sweep, for the full collection that must follow.
void ForgetMarks(Space& space);

}  // namespace heddle::gc
