// The three functions through which the launcher, or any other host, starts the VM.
#include <dlfcn.h>
#include <jni.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "src/base/bits.h"
#include "src/base/flags.h"
#include "src/jdk/jni_invocation.h"
#include "src/jdk/native_entry.h"
#include "src/runtime/vm_settings.h"
#include "src/vm/boot.h"
#include "src/vm/options.h"

namespace heddle {
namespace {

enum class VmState : uint8_t { kAbsent, kStarting, kRunning };

constinit std::atomic<VmState> vm_state = VmState::kAbsent;

// The start of JNI 1.1's argument block, with which the launcher asks for the default stack size.
struct LegacyInitArgs {
  jint version;
  char** properties;
  jint check_source;
  jint native_stack_size;
  jint java_stack_size;
};

// This library is <home>/lib/server/libjvm.so.
std::string FindJavaHome() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&FindJavaHome), &library);
  std::error_code ignored;
  return std::filesystem::canonical(library.dli_fname, ignored).parent_path().parent_path().parent_path();
}

}  // namespace

HEDDLE_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  auto& legacy = *static_cast<LegacyInitArgs*>(arguments);
  if (legacy.version != JNI_VERSION_1_1) return IsSupportedJniVersion(legacy.version) ? JNI_OK : JNI_EVERSION;
  legacy.version = JNI_VERSION_1_2;
  legacy.java_stack_size = static_cast<jint>(flags::ThreadStackSize * kKiB);
  return JNI_EVERSION;
}

HEDDLE_EXPORT jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* arguments) {
  const auto& init = *static_cast<JavaVMInitArgs*>(arguments);
  if (init.version == JNI_VERSION_1_1 || !IsSupportedJniVersion(init.version)) return JNI_EVERSION;
  if (VmState absent = VmState::kAbsent; !vm_state.compare_exchange_strong(absent, VmState::kStarting))
    return JNI_EEXIST;

  std::vector<std::string_view> options(init.nOptions);
  for (jint i = 0; i < init.nOptions; ++i) options[i] = init.options[i].optionString;
  Settings().java_home = FindJavaHome();
  if (!ParseOptions(options, init.ignoreUnrecognized != JNI_FALSE, Settings())) return JNI_EINVAL;

  Thread* self = BootVm();
  if (self == nullptr) {
    // Threads may be running already, so the VM cannot be taken down again.
    std::fflush(nullptr);
    std::_Exit(1);
  }
  *vm = TheJavaVm();
  *env = EnvOf(*self);
  vm_state = VmState::kRunning;
  self->BecomeSafe();
  return JNI_OK;
}

HEDDLE_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  const bool exists = vm_state == VmState::kRunning;
  if (exists && capacity > 0) vms[0] = TheJavaVm();
  if (count != nullptr) *count = exists ? 1 : 0;
  return JNI_OK;
}

}  // namespace heddle
