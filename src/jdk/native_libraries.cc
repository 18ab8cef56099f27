// What the JDK's libraries ask of the VM in order to load libraries and lock their own data. All of it runs in the safe
// state.
#include <dlfcn.h>

#include <string>

#include "src/base/memory.h"
#include "src/base/mutex.h"
#include "src/jdk/jni_invocation.h"
#include "src/jdk/native_entry.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/native_calls.h"

namespace heddle {
namespace {

struct RawMonitor : NativeObject {
  Mutex mutex;
};

}  // namespace

HEDDLE_EXPORT void* JVM_LoadLibrary(const char* path, jboolean throw_on_failure) {
  void* library = dlopen(path, RTLD_LAZY);
  if (library == nullptr && throw_on_failure != JNI_FALSE) {
    const std::string cause = dlerror();
    Enter(EnvOf(*Thread::Current()),
          [&](Thread& self) { Throw(self, "java/lang/UnsatisfiedLinkError", "{}: {}", path, cause); });
  }
  return library;
}

HEDDLE_EXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }
HEDDLE_EXPORT void* JVM_FindLibraryEntry(void* library, const char* symbol) { return dlsym(library, symbol); }
HEDDLE_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return IsSupportedJniVersion(version); }
HEDDLE_EXPORT jboolean JVM_IsStaticallyLinked() { return JNI_FALSE; }

HEDDLE_EXPORT void* JVM_LoadZipLibrary() {
  std::string error;
  void* library = OpenJdkLibrary("zip", error);
  if (library == nullptr) Fatal("the JDK's image is compressed, and libzip does not load: {}", error);
  return library;
}

// Paths need no conversion on Linux.
HEDDLE_EXPORT char* JVM_NativePath(char* path) { return path; }

HEDDLE_EXPORT RawMonitor* JVM_RawMonitorCreate() { return new RawMonitor; }
HEDDLE_EXPORT void JVM_RawMonitorDestroy(RawMonitor* monitor) { delete monitor; }
HEDDLE_EXPORT void JVM_RawMonitorExit(RawMonitor* monitor) HEDDLE_NO_LOCK_ANALYSIS { monitor->mutex.Unlock(); }

HEDDLE_EXPORT jint JVM_RawMonitorEnter(RawMonitor* monitor) HEDDLE_NO_LOCK_ANALYSIS {
  monitor->mutex.Lock();
  return JNI_OK;
}

}  // namespace heddle
