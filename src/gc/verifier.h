#pragma once

#include <string>

#include "src/gc/root_set.h"
#include "src/gc/space.h"

namespace heddle::gc {

// Checks every reachable object and walks every old region, while the world is stopped. Returns a description of the
// first fault, or an empty string.
std::string FindHeapFault(Space& space, RootSet& roots);

}  // namespace heddle::gc
