#include "src/runtime/java_threads.h"

#include <sys/prctl.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "src/base/bits.h"
#include "src/base/flags.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/allocation.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/calls.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/jni_env.h"
#include "src/runtime/strings.h"
#include "src/runtime/virtual_scheduler.h"
#include "src/threads/java_thread.h"
#include "src/threads/monitors.h"
#include "src/threads/safepoint.h"
#include "src/threads/scheduler.h"
#include "src/threads/sync_events.h"
#include "src/threads/vm_lock.h"

namespace heddle {
namespace {

// Thread's constructor takes any stack size as a hint.
constexpr int64_t kSmallestStack = 64 * kKiB;
constexpr int64_t kLargestStack = 64 * kGiB;
constexpr int64_t kDefaultStack = kMiB;

constexpr const char* kThread = "java/lang/Thread";
constexpr const char* kThreadGroup = "java/lang/ThreadGroup";
constexpr const char* kGroupAndName = "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";

constinit BootClass thread_class(kThread);
constinit BootClass virtual_thread_class("java/lang/BaseVirtualThread");
constinit BootMethod new_system_group(kThreadGroup, "<init>", "()V");
constinit BootMethod new_group(kThreadGroup, "<init>", kGroupAndName);
constinit BootMethod new_named_thread(kThread, "<init>", kGroupAndName);
constinit BootMethod new_unnamed_thread(kThread, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V");
constinit BootMethod thread_run(kThread, "run", "()V");
constinit BootMethod thread_exit(kThread, "exit", "()V");
constinit BootMethod dispatch_uncaught(kThread, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V");

constinit Handle system_group;
constinit Handle main_group;

constinit VmLock non_daemon_lock;
constinit int non_daemon_count = 0;

Ref HolderOf(Thread& self, Ref thread) { return heap::Load<Ref>(self, thread, known_offsets.thread_holder); }

class HeapThreadFields final : public ThreadFields {
 public:
  void SetStatus(Thread& self, Ref thread, ThreadStatus status) override {
    // A thread that attaches runs its own constructor, and has no holder until then.
    if (const Ref holder = HolderOf(self, thread)) {
      heap::Store<int32_t>(self, holder, known_offsets.holder_status, static_cast<int32_t>(status),
                           AccessMode::kRelease);
    }
  }
  void NoteNotified(Thread& self, Ref thread) override { NoteVirtualThreadNotified(self, thread); }
  bool IsInterrupted(Thread& self, Ref thread) override {
    return heap::Load<bool>(self, thread, known_offsets.thread_interrupted, AccessMode::kVolatile);
  }
  void ClearInterrupt(Thread& self, Ref thread) override {
    heap::Store<bool>(self, thread, known_offsets.thread_interrupted, false, AccessMode::kVolatile);
    if (self.host() == nullptr) return;
    // A mounted thread's flag is mirrored in its carrier.
    heap::Store<bool>(self, self.carrier_thread.get(), known_offsets.thread_interrupted, false, AccessMode::kVolatile);
  }
};

constinit HeapThreadFields heap_thread_fields;

void MakeDaemon(Thread& self, Ref thread) {
  heap::Store<bool>(self, HolderOf(self, thread), known_offsets.holder_daemon, true, AccessMode::kVolatile);
}

void SetKeepsVmAlive(Thread& self, JavaThread& identity, bool keeps) {
  if (std::exchange(identity.keeps_vm_alive, keeps) == keeps) return;
  const VmLocker lock(self, non_daemon_lock);
  non_daemon_count += keeps ? 1 : -1;
  if (non_daemon_count <= 1) non_daemon_lock.NotifyAll(self);
}

void BecomeThread(Thread& self, Ref thread) {
  self.java().object.set(thread);
  self.current_thread.set(thread);
  self.carrier_thread.set(thread);
}

void RunThreadObject(Thread& self) { CallVirtual(self, thread_run.Get(self), self.Keep(self.java().object.get())); }

void RunStartedThread(Thread& self) {
  const HandleScope scope(self);
  NameNativeThread(ThreadName(self, self.java().object.get()));
  self.java().body(self);
  EndJavaThread(self);
}

bool Launch(Thread& self, Handle thread, JavaThread& identity) {
  SetKeepsVmAlive(self, identity, !IsDaemon(self, *thread));
  identity.object.set(*thread);
  SetStatus(self, identity, ThreadStatus::kRunnable);
  SetIdentity(self, *thread, &identity);
  EmitSyncEvent(self, SyncEvent::kStart, *thread);
  const auto requested = heap::Load<int64_t>(self, HolderOf(self, *thread), known_offsets.holder_stack_size);
  if (scheduler->Start(identity, StackBytesFor(requested), RunStartedThread)) return true;
  SetIdentity(self, *thread, nullptr);
  SetStatus(self, identity, ThreadStatus::kNew);
  SetKeepsVmAlive(self, identity, false);
  return false;
}

bool StartWithBody(Thread& self, Handle thread, void (*body)(Thread&)) {
  if (JavaThread* identity = JavaThread::Allocate()) {
    identity->body = body;
    if (Launch(self, thread, *identity)) return true;
    identity->Release();
  }
  ThrowMessage(self, "java/lang/OutOfMemoryError",
               "unable to create native thread: possibly out of memory or process/resource limits reached");
  return false;
}

// No frame answers for these.
void ReleaseJniMonitors(Thread& self) {
  for (const Handle monitor : std::exchange(JniEnv::Of(self).entered_monitors, {})) {
    ExitMonitor(self, *monitor);
    GlobalRoots().Remove(monitor);
  }
}

void ReportUncaughtException(Thread& self, Handle thread) {
  const Handle exception = self.Keep(self.TakeException());
  dispatch_uncaught.Call(self, thread, exception);
  if (!self.has_exception()) return;
  const std::string thrown = KlassOf(self.TakeException())->JavaName();
  std::fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n", thrown.c_str(),
               ThreadName(self, *thread).c_str());
}

}  // namespace

bool CreateMainThread(Thread& self) {
  thread_fields = &heap_thread_fields;
  const HandleScope scope(self);
  system_group = GlobalRoots().Add(new_system_group.Construct(self));
  if (!system_group) return false;
  const Handle name = self.Keep(NewString(self, "main"));
  if (!name) return false;
  main_group = GlobalRoots().Add(new_group.Construct(self, system_group, name));
  return main_group && AdoptAttachedThread(self, "main", main_group, false);
}

bool AdoptAttachedThread(Thread& self, std::string_view name, Handle group, bool daemon) {
  const HandleScope scope(self);
  const Handle java_name = name.empty() ? Handle() : self.Keep(NewString(self, name));
  if (self.has_exception()) return false;
  const Handle thread = self.Keep(thread_class.Allocate(self));
  if (!thread) return false;
  // The constructor recognises an attaching thread by its being the current one.
  BecomeThread(self, *thread);
  SetIdentity(self, *thread, &self.java());
  (name.empty() ? new_unnamed_thread : new_named_thread).Call(self, thread, group ? group : main_group, java_name);
  if (self.has_exception()) {
    SetIdentity(self, *thread, nullptr);
    BecomeThread(self, Ref());
    return false;
  }
  if (daemon) MakeDaemon(self, *thread);
  SetStatus(self, self.java(), ThreadStatus::kRunnable);
  SetKeepsVmAlive(self, self.java(), !daemon);
  return true;
}

bool StartJavaThread(Thread& self, Handle thread) { return StartWithBody(self, thread, RunThreadObject); }

bool StartVmThread(Thread& self, std::string_view name, void (*body)(Thread&)) {
  const HandleScope scope(self);
  const Handle java_name = self.Keep(NewString(self, name));
  if (!java_name) return false;
  const Handle thread = self.Keep(new_named_thread.Construct(self, system_group, java_name));
  if (!thread) return false;
  MakeDaemon(self, *thread);
  return StartWithBody(self, thread, body);
}

void EndJavaThread(Thread& self) {
  const HandleScope scope(self);
  const Handle thread = self.Keep(self.java().object.get());
  if (thread) {
    if (self.has_exception()) ReportUncaughtException(self, thread);
    thread_exit.Call(self, thread);
  }
  self.TakeException();
  ReleaseJniMonitors(self);
  if (thread) {
    const MonitorLocker lock(self, thread);
    EmitSyncEvent(self, SyncEvent::kEnd, *thread);
    SetStatus(self, self.java(), ThreadStatus::kEnded);
    SetIdentity(self, *thread, nullptr);
    NotifyAllOnMonitor(self, *thread);
  }
  SetKeepsVmAlive(self, self.java(), false);
}

void AwaitOtherNonDaemonThreads(Thread& self) {
  const int own = self.java().keeps_vm_alive ? 1 : 0;
  const VmLocker lock(self, non_daemon_lock);
  while (non_daemon_count > own) non_daemon_lock.Wait(self);
}

void HaltOtherThreads(Thread& self) { HaltWorld(self); }

Ref AllPlatformThreads(Thread& self) {
  const HandleScope scope(self);
  const Klass& virtual_thread = virtual_thread_class.Get(self);
  Klass* array_class = ArrayClassOf(self, *known_classes.thread);
  if (array_class == nullptr) return {};

  std::vector<std::pair<int64_t, Handle>> threads;
  JavaThread::ForEach([&](JavaThread& identity) {
    const Ref thread = identity.object.get();
    if (!thread || IsInstance(thread, virtual_thread) || IdentityOf(self, thread) == nullptr) return;
    // One that is still attaching has no name yet.
    if (!heap::Load<Ref>(self, thread, known_offsets.thread_name)) return;
    threads.emplace_back(heap::Load<int64_t>(self, thread, known_offsets.thread_id), self.Keep(thread));
  });
  std::sort(threads.begin(), threads.end(), [](const auto& a, const auto& b) { return a.first < b.first; });

  const Ref array = NewArray(self, *array_class, static_cast<int32_t>(threads.size()));
  for (size_t i = 0; array && i < threads.size(); ++i) heap::StoreElement<Ref>(self, array, i, *threads[i].second);
  return array;
}

// Thread.isAlive tests `eetop`.
void SetIdentity(Thread& self, Ref thread, JavaThread* identity) {
  heap::Store<int64_t>(self, thread, known_offsets.thread_eetop, reinterpret_cast<int64_t>(identity),
                       AccessMode::kVolatile);
}

size_t StackBytesFor(int64_t requested) {
  const int64_t fallback = flags::ThreadStackSize > 0 ? flags::ThreadStackSize * int64_t{kKiB} : kDefaultStack;
  return std::clamp(requested > 0 ? requested : fallback, kSmallestStack, kLargestStack);
}

JavaThread* IdentityOf(Thread& self, Ref thread) {
  return heap::LoadPointer<JavaThread>(self, thread, known_offsets.thread_eetop);
}

bool IsDaemon(Thread& self, Ref thread) {
  const Ref holder = HolderOf(self, thread);
  return holder && heap::Load<bool>(self, holder, known_offsets.holder_daemon, AccessMode::kVolatile);
}

ThreadStatus StatusOf(Thread& self, Ref thread) {
  const Ref holder = HolderOf(self, thread);
  if (!holder) return ThreadStatus::kNew;
  return ThreadStatus{heap::Load<int32_t>(self, holder, known_offsets.holder_status, AccessMode::kVolatile)};
}

std::string ThreadName(Thread& self, Ref thread) {
  const Ref name = heap::Load<Ref>(self, thread, known_offsets.thread_name);
  return name ? ToUtf8(self, name) : std::string();
}

// The kernel keeps the first 15 bytes.
void NameNativeThread(const std::string& name) { prctl(PR_SET_NAME, name.c_str()); }

}  // namespace heddle
