// Binding and calling JNI methods.
#pragma once

#include "src/object/method.h"
#include "src/object/slot.h"
#include "src/threads/thread.h"

namespace heddle {

// Binds `method` on its first call, then runs it in the safe state. `arguments` are the locals of its frame, which are
// roots. The caller has opened a HandleScope and has taken the monitor of a synchronized method.
Slot CallNative(Thread& self, Method& method, Slot* arguments);

}  // namespace heddle
