// Binding and calling JNI methods.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "src/object/method.h"
#include "src/object/ref.h"
#include "src/object/slot.h"
#include "src/threads/thread.h"

namespace heddle {

// Opens libjava, which no Java code loads, from Settings().java_home. Call before any Java code runs. False on failure,
// with the cause in `error`.
bool OpenJavaLibrary(std::string& error);
// Null if libjava has no such symbol.
void* FindInJavaLibrary(const char* symbol);
// Another of the JDK's libraries, such as "zip". Null on failure.
void* OpenJdkLibrary(std::string_view name, std::string& error);

// Decodes text from the command line or the OS as the library would. Not before System.initPhase1.
Ref NewPlatformString(Thread& self, const std::string& text);

// The symbols that may implement a native method: the short name, then the long one. JNI gives some methods neither.
using JniNames = std::vector<std::string>;
JniNames JniNamesOf(std::string_view class_name, std::string_view method_name, std::string_view descriptor);

// Binds `method` on its first call, then runs it in the safe state. `arguments` are the locals of its frame, which are
// roots. The caller has opened a HandleScope and has taken the monitor of a synchronized method.
Slot CallNative(Thread& self, Method& method, Slot* arguments);

// As JNI's RegisterNatives. With a null `function` the method is bound by name again. Reaches no safepoint.
void RegisterNative(Method& method, void* function);

}  // namespace heddle
