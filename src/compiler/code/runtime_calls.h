// The C++ functions that compiled code calls. Their parameters are integers, as registers hold them.
#pragma once

#include <cstdint>

#include "src/object/klass.h"
#include "src/object/slot.h"
#include "src/threads/thread.h"

namespace heddle::compiler {

using RawRef = uint32_t;
using ClassId = uint32_t;

namespace calls {

// For kRuntimeCall. Each is a safepoint and may throw.
void ThrowNull(Thread& self);
void ThrowDivision(Thread& self);
void ThrowIndex(Thread& self, int32_t index, int32_t length);
void ThrowCast(Thread& self, RawRef object, ClassId target);
void ThrowStore(Thread& self, RawRef value);
Slot NewObject(Thread& self, ClassId klass);
Slot NewArrayOf(Thread& self, ClassId klass, int32_t length);
// The lengths are in ThreadContext::extra_arguments.
Slot NewArrays(Thread& self, ClassId klass, int32_t dimensions);
Method* SelectForCall(Thread& self, RawRef receiver, Method* method);

// The slow paths of inline code, which take one word. Each may be a safepoint.
Slot Poll(Thread& self, uint64_t /*unused*/);
Slot AllocateObject(Thread& self, uint64_t klass);
Slot AllocateArray(Thread& self, uint64_t length_and_klass);
Slot Lock(Thread& self, uint64_t object);
Slot Shade(Thread& self, uint64_t object);  // Never a safepoint.
// The Method is in ThreadContext::extra_arguments.
Slot SelectInterface(Thread& self, uint64_t klass);

// For kLeafCall. None is a safepoint.
int64_t TryLock(Thread& self, RawRef object);
void Unlock(Thread& self, RawRef object);
int64_t MayUseClass(Thread& self, ClassId klass);
int64_t IdentityHash(RawRef object);
Slot FloatRemainder(Slot dividend, Slot divisor);
Slot DoubleRemainder(Slot dividend, Slot divisor);
int64_t NanoTime();
// False, with nothing done, if the copy would throw.
int64_t TryArrayCopy(Thread& self, RawRef source, int32_t source_index, RawRef target, int32_t target_index,
                     int32_t length);

}  // namespace calls
}  // namespace heddle::compiler
