// Loading constraints (JVMS 5.3.4). Nothing here throws or reaches a safepoint.
#pragma once

#include <string_view>

#include "src/object/klass.h"
#include "src/runtime/loader.h"

namespace heddle {

// Makes two loaders agree for good on each class that a field or method descriptor names. Returns null, or a name on
// which they differ already.
const Symbol* ConstrainLoaders(std::string_view descriptor, Loader& first, Loader& second);

// Records `klass` in the loader's dictionary. Returns the class that has its name there, which is another one if that
// came first; or null if the loader is bound to a different class of that name.
Klass* RecordClass(Loader& loader, Klass& klass);

}  // namespace heddle
