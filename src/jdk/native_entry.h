// Entering the VM from native code, which runs in the safe state:
//
//   HEDDLE_EXPORT jstring JVM_InternString(JNIEnv* env, jstring text) {
//     return Enter<jstring>(env, [&](Thread& self) { return InternString(self, HandleOf(text)); });
//   }
#pragma once

#include <jni.h>

#include <type_traits>

#include "src/object/ref.h"
#include "src/runtime/jni_env.h"
#include "src/threads/thread.h"

// A function that the JDK's libraries import from libjvm.so.
#define HEDDLE_EXPORT extern "C" __attribute__((visibility("default")))

namespace heddle {

inline Thread& ThreadOf(JNIEnv* env) { return JniEnv::Of(env).thread(); }

// A HandleScope that also sets aside a pending exception, which the runtime must not be called with. That exception is
// pending again afterwards, unless a new one is.
class NativeEntryScope {
 public:
  explicit NativeEntryScope(Thread& self) : self_(self), scope_(self) {
    if (self.has_exception()) [[unlikely]]
      earlier_ = self.Keep(self.TakeException());
  }
  ~NativeEntryScope() {
    if (earlier_.slot() != nullptr && !self_.has_exception()) [[unlikely]]
      self_.pending_exception.set(*earlier_);
  }
  NativeEntryScope(const NativeEntryScope&) = delete;
  NativeEntryScope& operator=(const NativeEntryScope&) = delete;

 private:
  Thread& self_;
  HandleScope scope_;
  Handle earlier_;
};

// Runs `body(self)` in the running state and in a NativeEntryScope. A Ref that it returns becomes a local reference.
template <typename Result = void, typename Body>
Result Enter(JNIEnv* env, const Body& body) {
  Thread& self = ThreadOf(env);
  const ScopedRunning running(self);
  const auto run = [&] {
    const NativeEntryScope scope(self);
    return body(self);
  };
  if constexpr (std::is_same_v<decltype(run()), Ref>) {
    return static_cast<Result>(JniEnv::Of(env).NewLocal(run()));
  } else {
    return static_cast<Result>(run());
  }
}

}  // namespace heddle
