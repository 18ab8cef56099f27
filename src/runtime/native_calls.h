// Binding and calling JNI methods.
#pragma once

#include <string>

#include "src/object/method.h"
#include "src/object/slot.h"
#include "src/threads/thread.h"

namespace heddle {

// Opens libjava, which no Java code loads, from Settings().java_home. Call before any Java code runs. False on failure,
// with the cause in `error`.
bool OpenJavaLibrary(std::string& error);

// Binds `method` on its first call, then runs it in the safe state. `arguments` are the locals of its frame, which are
// roots. The caller has opened a HandleScope and has taken the monitor of a synchronized method.
Slot CallNative(Thread& self, Method& method, Slot* arguments);

// As JNI's RegisterNatives. With a null `function` the method is bound by name again. Reaches no safepoint.
void RegisterNative(Method& method, void* function);

}  // namespace heddle
