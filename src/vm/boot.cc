// The JDK's boot depends on the order of these steps. java.lang.System's initPhase methods say what each expects.
#include "src/vm/boot.h"

#include <cstdio>
#include <initializer_list>
#include <string>

#include "src/base/flags.h"
#include "src/base/os.h"
#include "src/compiler/compiler.h"
#include "src/gc/access.h"
#include "src/gc/heap.h"
#include "src/interpreter/interpreter.h"
#include "src/jdk/jni_invocation.h"
#include "src/runtime/boot_class_path.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/execution_engine.h"
#include "src/runtime/genesis.h"
#include "src/runtime/java_threads.h"
#include "src/runtime/native_calls.h"
#include "src/runtime/signals.h"
#include "src/runtime/virtual_scheduler.h"
#include "src/vm/crash_report.h"

namespace heddle {
namespace {

constinit BootMethod init_phase_1("java/lang/System", "initPhase1", "()V");
constinit BootMethod init_phase_2("java/lang/System", "initPhase2", "(ZZ)I");
constinit BootMethod init_phase_3("java/lang/System", "initPhase3", "()V");
constinit BootClass unsafe_constants("jdk/internal/misc/UnsafeConstants");

bool InitializeClasses(Thread& self, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    Klass* klass = LoadClass(self, Loader::Boot(), name);
    if (klass == nullptr || !EnsureInitialized(self, *klass)) return false;
  }
  return true;
}

// The class's own initialiser stores zeros, so these come after it.
bool SetUnsafeConstants(Thread& self) {
  Klass& klass = unsafe_constants.Get(self);
  if (!EnsureInitialized(self, klass)) return false;
  const std::pair<std::string_view, Slot> values[] = {
      {"ADDRESS_SIZE0", sizeof(void*)}, {"PAGE_SIZE", os::kPageSize}, {"UNALIGNED_ACCESS", 1}};
  for (const auto& [name, value] : values) {
    const Field* field = klass.FindField(name);
    if (field == nullptr) Fatal("this JDK has no field UnsafeConstants.{}", name);
    heap::StoreKind(self, field->kind, klass.mirror(), field->offset, value);
  }
  return true;
}

bool StartJavaLang(Thread& self) {
  const bool ready =
      CreateCoreClasses(self) && InitializeClasses(self, {"java/lang/String", "java/lang/System", "java/lang/Class"}) &&
      CreateMainThread(self) && InitializeClasses(self, {"java/lang/Module"}) && SetUnsafeConstants(self) &&
      InitializeClasses(self, {"java/lang/reflect/Method", "java/lang/ref/Finalizer"});
  if (ready) init_phase_1.Call(self);
  return !self.has_exception() && InitializeExceptions(self) && StartSignalDispatcher(self);
}

bool StartModules(Thread& self) {
  if (!InitializeClasses(self, {"java/lang/invoke/MethodHandle", "java/lang/invoke/ResolvedMethodName",
                                "java/lang/invoke/MemberName", "java/lang/invoke/MethodHandleNatives"})) {
    return false;
  }
  // It prints the cause of a failure itself.
  if (init_phase_2.Call<int32_t>(self, false, false) != 0 || self.has_exception()) return false;
  init_phase_3.Call(self);
  return !self.has_exception();
}

void PrintBootFailure(std::string_view cause) {
  fmt::println("Error occurred during initialization of VM{}{}", cause.empty() ? "" : "\n", cause);
  std::fflush(stdout);
}

}  // namespace

Thread* BootVm() {
  engine.first_entry = reinterpret_cast<const void*>(heddle_interpreter_first_entry);
  InitializeThreads();
  InstallVirtualScheduler();
  InitializeJni();
  InstallFaultHandlers();
  std::string error;
  if (!heap::Initialize(error) || !OpenBootClassPath(error) || !OpenJavaLibrary(error)) {
    PrintBootFailure(error);
    return nullptr;
  }

  Thread& self = Thread::Attach();
  const HandleScope scope(self);
  if (StartJavaLang(self)) {
    if (flags::UseCompiler) engine.compiler = &StartCompiler(self);
    if (StartModules(self)) return &self;
  }
  if (self.has_exception()) {
    PrintBootFailure({});
    PrintPendingException(self);
  }
  return nullptr;
}

}  // namespace heddle
