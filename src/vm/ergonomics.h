#pragma once

#include <cstdint>

#include "src/vm/option_error.h"

namespace heddle {

// Fills in the flags that the command line left open, by HotSpot's rules, and checks that all of them fit together.
MaybeOptionError CompleteFlags(uint64_t physical_memory);

}  // namespace heddle
