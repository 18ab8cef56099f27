// From java.lang.reflect's objects to the VM's members. `slot` is the index in Klass::methods or Klass::fields.
#pragma once

#include "src/object/klass.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

// Of a Method or a Constructor.
Method& MethodOfReflected(Thread& self, Handle executable);
Field& FieldOfReflected(Thread& self, Handle field);

}  // namespace heddle
