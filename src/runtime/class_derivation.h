// From a class file to a class with its supertypes and its mirror (JVMS 5.3.5).
#pragma once

#include "src/runtime/class_loading.h"

namespace heddle {

// `definition.bytes` must lie in the arena of `group`. The class is not yet in any dictionary. A `trusted` file comes
// from the JDK's image, and is not checked.
Klass* DeriveClass(Thread& self, Loader& loader, ClassGroup& group, const ClassDefinition& definition, bool trusted);

}  // namespace heddle
