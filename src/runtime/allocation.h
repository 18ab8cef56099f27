// Allocation that throws. The caller has initialised the class and knows that it is not abstract. An object with a
// finalizer is registered here.
#pragma once

#include <cstdint>
#include <span>

#include "src/object/klass.h"
#include "src/object/ref.h"
#include "src/threads/thread.h"

namespace heddle {

Ref NewInstance(Thread& self, Klass& klass);
// Its two steps, for a caller that fills the object in between. The second passes null on.
Ref NewUnregisteredInstance(Thread& self, const Klass& klass);
Ref RegisterIfFinalizable(Thread& self, Ref object);

// Throws NegativeArraySizeException, and otherwise reaches no safepoint.
bool CheckArrayLength(Thread& self, int32_t length);
// Throws NegativeArraySizeException too.
Ref NewArray(Thread& self, Klass& array_class, int32_t length);
// For kReference, an Object[].
Ref NewArray(Thread& self, Kind element, int32_t length);
// Null, with nothing thrown, if the heap has no room.
Ref TryNewArray(Thread& self, Kind kind, size_t length);
Ref NewMultiArray(Thread& self, Klass& array_class, std::span<const int32_t> lengths);
Ref NewByteArray(Thread& self, Bytes contents);

}  // namespace heddle
