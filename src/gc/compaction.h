// Slides the marked objects together, in place. Afterwards every object is old and the bitmap is clear.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "src/gc/root_set.h"
#include "src/gc/space.h"
#include "src/gc/workers.h"

namespace heddle::gc {

enum class Packing : uint8_t {
  kQuick,  // Humongous objects and nearly full regions stay, and the free regions may end up scattered.
  kTight,  // All that is not pinned moves down, so the free regions end up adjacent.
};

// `live_bytes` is what the marking returned.
void Compact(Space& space, RootSet& roots, std::span<const size_t> live_bytes, Packing packing,
             Parallelism parallelism);

}  // namespace heddle::gc
