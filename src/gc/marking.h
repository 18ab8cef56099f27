#pragma once

#include <cstddef>
#include <vector>

#include "src/gc/references.h"
#include "src/gc/root_set.h"
#include "src/gc/space.h"
#include "src/gc/workers.h"

namespace heddle::gc {

// Marks every live object in the space's bitmap, and settles References and weak roots. Returns, for each region, the
// bytes of the live objects that start in it.
std::vector<size_t> MarkLiveObjects(Space& space, RootSet& roots, SoftPolicy soft_policy, Parallelism parallelism);

}  // namespace heddle::gc
