#pragma once

#include <string>

#include "src/gc/remembered_sets.h"
#include "src/gc/root_set.h"
#include "src/gc/space.h"

namespace heddle::gc {

// Checks every reachable object and walks every old region, while the world is stopped. Returns a description of the
// first fault, or an empty string. Its trace is its own, so it also checks a concurrent marking that has just ended,
// and `remembered` sets that are complete.
std::string FindHeapFault(Space& space, RootSet& roots, const RememberedSets* remembered = nullptr);

}  // namespace heddle::gc
