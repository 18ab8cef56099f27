#pragma once

#include <cstdint>

#include "src/base/arena.h"
#include "src/object/klass.h"

namespace heddle {

// Gives the instance fields their offsets, filling the superclass's holes, and sets the class's size and reference
// runs.
void LayOutInstanceFields(Klass& klass, Arena& arena);

// Places the statics from `start` on, and sets the mirror's size and its static references.
void LayOutStaticFields(Klass& klass, uint32_t start);

}  // namespace heddle
