#pragma once

#include <jni.h>

#include "src/threads/thread.h"

namespace heddle {

// Gives each thread a JNIEnv from now on. Call before the first thread attaches.
void InitializeJni();

JavaVM* TheJavaVm();
JNIEnv* EnvOf(Thread& thread);
bool IsSupportedJniVersion(jint version);

}  // namespace heddle
