#pragma once

#include "src/classfile/descriptor.h"
#include "src/object/ref.h"
#include "src/object/slot.h"
#include "src/threads/thread.h"

namespace heddle {

// A new box. For kReference the reference itself, and for kVoid null.
Ref Box(Thread& self, Kind kind, Slot value);

struct Unboxed {
  Kind kind;  // kReference if the object is null or no box.
  Slot value;
};

// These two reach no safepoint.
Unboxed Unbox(Thread& self, Ref object);
// Converts `value` by a widening primitive conversion or by identity. False if there is none.
bool Widen(Kind from, Kind to, Slot& value);

}  // namespace heddle
