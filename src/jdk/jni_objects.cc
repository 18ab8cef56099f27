// JNI's functions for classes, exceptions, references, monitors and buffers.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "src/frames/frame_walker.h"
#include "src/gc/access.h"
#include "src/jdk/jni_invocation.h"
#include "src/jdk/jni_table.h"
#include "src/object/roots.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/direct_buffers.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/initialization.h"
#include "src/runtime/reflection.h"
#include "src/runtime/stack_trace.h"
#include "src/runtime/strings.h"
#include "src/threads/monitors.h"

namespace heddle::jni {
namespace {

constinit BootField system_loader("java/lang/ClassLoader", "scl");
constinit BootMethod library_requester("jdk/internal/loader/NativeLibraries", "getFromClass", "()Ljava/lang/Class;");
constinit BootMethod print_stack_trace("java/lang/Throwable", "printStackTrace", "()V");
constinit BootClass virtual_thread("java/lang/BaseVirtualThread");

// The loader of the current native method, or of the class whose library is in JNI_OnLoad or JNI_OnUnload.
Loader* LoaderOfCaller(Thread& self) {
  const MethodWalker walker(self);
  if (!walker) {
    const uint32_t offset = system_loader.Offset(self);
    return &Loader::Of(self,
                       heap::Load<Ref>(self, known_classes.class_loader->mirror(), offset, AccessMode::kVolatile));
  }
  const Klass& caller = *walker.method().holder;
  if (!caller.loader->is_boot() || caller.name->view() != "jdk/internal/loader/NativeLibraries") return caller.loader;
  const Ref requester = library_requester.Call<Ref>(self);
  if (self.has_exception()) return nullptr;
  return requester ? KlassOfMirror(requester)->loader : &Loader::Boot();
}

Ref FindClass(Thread& self, const char* text) {
  std::string_view name = text == nullptr ? "" : text;
  // Existing native code passes descriptors too.
  if (name.starts_with('L') && name.ends_with(';')) name = ClassNameOf(name);
  if (!IsValidClassName(name)) {
    ThrowMessage(self, "java/lang/NoClassDefFoundError", text == nullptr ? "No class name given" : text);
    return {};
  }
  Loader* loader = LoaderOfCaller(self);
  Klass* klass = loader == nullptr ? nullptr : LoadClass(self, *loader, name);
  return klass != nullptr && EnsureInitialized(self, *klass) ? klass->mirror() : Ref();
}

Ref Define(Thread& self, const char* name, Handle loader, const jbyte* bytes, jsize length) {
  ClassDefinition definition;
  definition.bytes = {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(std::max(length, 0))};
  definition.name = name == nullptr ? "" : name;
  return MirrorOrNull(DefineClass(self, Loader::Of(self, *loader), definition));
}

Ref GetObjectClass(Thread& /*self*/, Handle object) { return KlassOf(*object)->mirror(); }
Ref GetModule(Thread& self, Klass& klass) { return heap::Load<Ref>(self, klass.mirror(), known_offsets.mirror_module); }
bool IsAssignable(Thread& /*self*/, Klass& from, Klass& to) { return &from == &to || from.IsSubtypeOf(to); }
bool IsInstanceOf(Thread& /*self*/, Handle object, Klass& klass) { return !object || IsInstance(*object, klass); }
// It keeps neither alive, so a loop that waits for a weak reference to clear does end.
jboolean IsSameObject(JNIEnv* env, jobject first, jobject second) {
  const ScopedRunning running(ThreadOf(env));
  return *RootOf(first) == *RootOf(second) ? JNI_TRUE : JNI_FALSE;
}

bool IsVirtualThread(Thread& self, Handle object) {
  const Klass& klass = virtual_thread.Get(self);
  return IsInstance(*object, klass);
}

jint ThrowObject(Thread& self, Handle exception) {
  self.pending_exception.set(*exception);
  return exception ? JNI_OK : JNI_ERR;
}

jint ThrowNew(Thread& self, Klass& klass, const char* text) {
  const Handle message = text == nullptr ? Handle() : self.Keep(NewString(self, text));
  if (self.has_exception()) return JNI_ERR;
  const Handle exception = self.Keep(NewThrowable(self, klass, message));
  return exception ? ThrowObject(self, exception) : JNI_ERR;
}

// The functions that look at the pending exception cannot use Entry, which sets it aside.

jboolean ExceptionCheck(JNIEnv* env) { return ThreadOf(env).has_exception() ? JNI_TRUE : JNI_FALSE; }

jthrowable ExceptionOccurred(JNIEnv* env) {
  Thread& self = ThreadOf(env);
  if (!self.has_exception()) return nullptr;
  const ScopedRunning running(self);
  return static_cast<jthrowable>(JniEnv::Of(env).NewLocal(self.pending_exception.get()));
}

void ExceptionClear(JNIEnv* env) {
  const ScopedRunning running(ThreadOf(env));
  ThreadOf(env).TakeException();
}

void ExceptionDescribe(JNIEnv* env) {
  Thread& self = ThreadOf(env);
  if (!self.has_exception()) return;
  const ScopedRunning running(self);
  const HandleScope scope(self);
  const Handle exception = self.Keep(self.TakeException());
  if (const Ref thread = self.current_thread.get()) {
    const std::string name = ToUtf8(self, heap::Load<Ref>(self, thread, known_offsets.thread_name));
    std::fprintf(stderr, "Exception in thread \"%s\" ", name.c_str());
  }
  CallVirtual(self, print_stack_trace.Get(self), exception);
  self.TakeException();
}

void FatalError(Thread& self, const char* message) {
  std::printf("FATAL ERROR in native method: %s\n", message);
  PrintStackTrace(self, stdout);
  std::fflush(stdout);
  std::_Exit(EXIT_FAILURE);
}

// Nor can those that change the thread's locals, because Entry has a HandleScope.

jint EnsureLocalCapacity(JNIEnv* /*env*/, jint capacity) { return capacity < 0 ? JNI_ERR : JNI_OK; }

jint PushLocalFrame(JNIEnv* env, jint capacity) {
  if (capacity < 0) return JNI_ERR;
  const ScopedRunning running(ThreadOf(env));
  JniEnv::Of(env).PushFrame();
  return JNI_OK;
}

jobject PopLocalFrame(JNIEnv* env, jobject result) {
  const ScopedRunning running(ThreadOf(env));
  const Ref survivor = *HandleOf(result);
  JniEnv::Of(env).PopFrame();
  return JniEnv::Of(env).NewLocal(survivor);
}

void DeleteLocalRef(JNIEnv* env, jobject local) {
  const ScopedRunning running(ThreadOf(env));
  JniEnv::Of(env).DeleteLocal(RootOf(local));
}

Ref NewLocalRef(Thread& /*self*/, Handle object) { return *object; }

jobject NewGlobalRef(Thread& /*self*/, Handle object) {
  return object ? JobjectOf(GlobalRoots().Add(*object)) : nullptr;
}

jweak NewWeakGlobalRef(Thread& /*self*/, Handle object) {
  if (!object) return nullptr;
  return reinterpret_cast<jweak>(reinterpret_cast<uintptr_t>(WeakGlobalRoots().Add(*object).slot()) | kWeakTag);
}

template <RootTable& (*table)()>
void DeleteRoot(JNIEnv* env, jobject root) {
  const ScopedRunning running(ThreadOf(env));
  if (root != nullptr) table().Remove(RootOf(root));
}

jobjectRefType GetObjectRefType(JNIEnv* env, jobject reference) {
  if (reference == nullptr) return JNIInvalidRefType;
  if (IsWeak(reference)) return JNIWeakGlobalRefType;
  const ScopedRunning running(ThreadOf(env));
  return GlobalRoots().Contains(RootOf(reference)) ? JNIGlobalRefType : JNILocalRefType;
}

jint MonitorEnter(Thread& self, Handle object) {
  if (!object) {
    Throw(self, "java/lang/NullPointerException");
    return JNI_ERR;
  }
  EnterMonitor(self, object);
  JniEnv::Of(self).entered_monitors.push_back(GlobalRoots().Add(*object));
  return JNI_OK;
}

jint MonitorExit(Thread& self, Handle object) {
  auto& entered = JniEnv::Of(self).entered_monitors;
  const auto entry = std::ranges::find(entered, *object, &Handle::get);
  if (entry == entered.end() || !ExitMonitor(self, *object)) {
    ThrowIllegalMonitorState(self);
    return JNI_ERR;
  }
  GlobalRoots().Remove(*entry);
  entered.erase(entry);
  return JNI_OK;
}

jint GetVersion(JNIEnv* /*env*/) { return JNI_VERSION_24; }

jint GetJavaVm(JNIEnv* /*env*/, JavaVM** vm) {
  *vm = TheJavaVm();
  return JNI_OK;
}

}  // namespace

void InstallObjectFunctions(JNINativeInterface_& table) {
  table.GetVersion = GetVersion;
  table.GetJavaVM = GetJavaVm;

  table.DefineClass = Entry<Define>;
  table.FindClass = Entry<FindClass>;
  table.GetSuperclass = Entry<ReflectSuperclass>;
  table.IsAssignableFrom = Entry<IsAssignable>;
  table.GetModule = Entry<GetModule>;
  table.AllocObject = Entry<Instantiate>;
  table.GetObjectClass = Entry<GetObjectClass>;
  table.IsInstanceOf = Entry<IsInstanceOf>;
  table.IsSameObject = IsSameObject;
  table.IsVirtualThread = Entry<IsVirtualThread>;

  table.Throw = Entry<ThrowObject>;
  table.ThrowNew = Entry<ThrowNew>;
  table.ExceptionCheck = ExceptionCheck;
  table.ExceptionOccurred = ExceptionOccurred;
  table.ExceptionClear = ExceptionClear;
  table.ExceptionDescribe = ExceptionDescribe;
  table.FatalError = Entry<FatalError>;

  table.EnsureLocalCapacity = EnsureLocalCapacity;
  table.PushLocalFrame = PushLocalFrame;
  table.PopLocalFrame = PopLocalFrame;
  table.NewLocalRef = Entry<NewLocalRef>;
  table.DeleteLocalRef = DeleteLocalRef;
  table.NewGlobalRef = Entry<NewGlobalRef>;
  table.DeleteGlobalRef = DeleteRoot<GlobalRoots>;
  table.NewWeakGlobalRef = Entry<NewWeakGlobalRef>;
  table.DeleteWeakGlobalRef = DeleteRoot<WeakGlobalRoots>;
  table.GetObjectRefType = GetObjectRefType;

  table.MonitorEnter = Entry<MonitorEnter>;
  table.MonitorExit = Entry<MonitorExit>;

  table.NewDirectByteBuffer = Entry<NewDirectBuffer>;
  table.GetDirectBufferAddress = Entry<DirectBufferAddress>;
  table.GetDirectBufferCapacity = Entry<DirectBufferCapacity>;
}

}  // namespace heddle::jni
