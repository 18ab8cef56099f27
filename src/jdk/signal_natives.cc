#include <jni.h>

#include <cstdint>

#include "src/runtime/signals.h"

extern "C" {

JNIEXPORT void* JVM_RegisterSignal(jint signal, void* handler) {
  return reinterpret_cast<void*>(heddle::SetSignalHandler(signal, reinterpret_cast<intptr_t>(handler)));
}

JNIEXPORT jboolean JVM_RaiseSignal(jint signal) { return heddle::RaiseSignal(signal) ? JNI_TRUE : JNI_FALSE; }

JNIEXPORT jint JVM_FindSignal(const char* name) { return heddle::FindSignal(name); }
}
