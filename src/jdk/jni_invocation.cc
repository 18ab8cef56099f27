// The JavaVM's functions, each thread's JNIEnv, and the two ways in which the VM ends.
#include "src/jdk/jni_invocation.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "src/jdk/jni_table.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/builtins.h"
#include "src/runtime/java_threads.h"

namespace heddle {
namespace {

constinit JNINativeInterface_ native_interface = {};
constinit std::atomic<bool> is_destroyed = false;
constinit BootMethod run_shutdown_hooks("java/lang/Shutdown", "shutdown", "()V");

class EnvKeeper final : public ThreadListener {
  void OnAttach(Thread& self) override { self.jni_data = new JniEnv(self, native_interface); }
  void OnDetach(Thread& self) override { delete &JniEnv::Of(self); }
};

jint GetEnv(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  Thread* self = Thread::Current();
  if (self == nullptr) return JNI_EDETACHED;
  if (!IsSupportedJniVersion(version)) return JNI_EVERSION;
  *env = EnvOf(*self);
  return JNI_OK;
}

// Leaves the thread attached and safe, or returns null.
Thread* AttachNewThread(const JavaVMAttachArgs* arguments, bool daemon) {
  if (is_destroyed) return nullptr;
  const bool has_details = arguments != nullptr && IsSupportedJniVersion(arguments->version);
  const char* name = has_details && arguments->name != nullptr ? arguments->name : "";
  Thread& self = Thread::Attach();
  if (!AdoptAttachedThread(self, name, HandleOf(has_details ? arguments->group : nullptr), daemon)) {
    self.TakeException();
    self.Detach();
    return nullptr;
  }
  self.BecomeSafe();
  return &self;
}

template <bool daemon>
jint Attach(JavaVM* /*vm*/, void** env, void* arguments) {
  Thread* self = Thread::Current();
  if (self == nullptr) self = AttachNewThread(static_cast<JavaVMAttachArgs*>(arguments), daemon);
  *env = self == nullptr ? nullptr : EnvOf(*self);
  return self == nullptr ? JNI_ERR : JNI_OK;
}

bool HasJavaFrames(const Thread& self) { return self.top_frame != nullptr; }

jint Detach(JavaVM* /*vm*/) {
  Thread* self = Thread::Current();
  if (self == nullptr || is_destroyed) return JNI_OK;
  if (HasJavaFrames(*self)) return JNI_ERR;
  self->BecomeRunning();
  EndJavaThread(*self);
  self->Detach();
  return JNI_OK;
}

jint Destroy(JavaVM* /*vm*/) {
  static char name[] = "DestroyJavaVM";
  const JavaVMAttachArgs arguments = {JNI_VERSION_1_2, name, nullptr};
  Thread* self = Thread::Current();
  if (self == nullptr) self = AttachNewThread(&arguments, false);
  if (self == nullptr || is_destroyed || HasJavaFrames(*self)) return JNI_ERR;
  const ScopedRunning running(*self);
  self->TakeException();
  AwaitOtherNonDaemonThreads(*self);
  run_shutdown_hooks.Call(*self);
  self->TakeException();
  EndJavaThread(*self);
  is_destroyed = true;
  HaltOtherThreads(*self);
  return JNI_OK;
}

void Halt(Thread& self, int32_t status) {
  HaltOtherThreads(self);
  self.BecomeSafe();  // A library's exit handler may still use JNI.
  std::exit(status);
}

const BuiltinTable kShutdown("java/lang/Shutdown", {Bind<DoNothing>("beforeHalt"), Bind<Halt>("halt0")});

constexpr JNIInvokeInterface_ kInvokeInterface = {
    .reserved0 = nullptr,
    .reserved1 = nullptr,
    .reserved2 = nullptr,
    .DestroyJavaVM = Destroy,
    .AttachCurrentThread = Attach<false>,
    .DetachCurrentThread = Detach,
    .GetEnv = GetEnv,
    .AttachCurrentThreadAsDaemon = Attach<true>,
};

}  // namespace

void InitializeJni() {
  jni::InstallObjectFunctions(native_interface);
  jni::InstallMemberFunctions(native_interface);
  jni::InstallArrayFunctions(native_interface);
  jni::InstallStringFunctions(native_interface);
  static constinit EnvKeeper keeper;
  AddThreadListener(keeper);
}

JavaVM* TheJavaVm() {
  static constinit JavaVM vm = {&kInvokeInterface};
  return &vm;
}

JNIEnv* EnvOf(Thread& thread) { return &JniEnv::Of(thread); }

bool IsSupportedJniVersion(jint version) {
  static constexpr jint kVersions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                       JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10,  JNI_VERSION_19,
                                       JNI_VERSION_20,  JNI_VERSION_21,  JNI_VERSION_24};
  return std::ranges::contains(kVersions, version);
}

}  // namespace heddle
