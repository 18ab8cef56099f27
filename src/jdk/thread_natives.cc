// The natives of threads, monitors, parking and the clocks.
#include <algorithm>
#include <cstdint>
#include <optional>

#include "src/gc/access.h"
#include "src/jdk/native_entry.h"
#include "src/object/class_group.h"
#include "src/object/well_known.h"
#include "src/runtime/allocation.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/builtins.h"
#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/java_threads.h"
#include "src/runtime/stack_trace.h"
#include "src/runtime/strings.h"
#include "src/threads/java_thread.h"
#include "src/threads/monitors.h"
#include "src/threads/parking.h"
#include "src/threads/safepoint.h"
#include "src/threads/scheduler.h"

namespace heddle {
namespace {

constexpr const char* kInterruptedException = "java/lang/InterruptedException";

constinit BootClass stack_trace_element("java/lang/StackTraceElement");

// Java increments it through Unsafe. The main thread takes 3 without asking.
constinit int64_t next_thread_id = 4;

int64_t NextThreadIdAddress(Thread& /*self*/) { return reinterpret_cast<int64_t>(&next_thread_id); }

Ref CurrentThread(Thread& self) { return self.current_thread.get(); }
Ref CurrentCarrierThread(Thread& self) { return self.carrier_thread.get(); }
void SetCurrentThread(Thread& self, Ref /*carrier*/, Ref thread) { self.current_thread.set(thread); }
Ref ScopedValueCache(Thread& self) { return self.scoped_value_cache.get(); }
void SetScopedValueCache(Thread& self, Ref cache) { self.scoped_value_cache.set(cache); }

// Java asks only when Thread.scopedValueBindings is null. Heddle never clears that field, so then there are none.
Ref FindScopedValueBindings(Thread& /*self*/) { return {}; }

void Start(Thread& self, Handle thread) { StartJavaThread(self, thread); }
void Yield(Thread& self) { scheduler->Yield(self); }

void SleepNanos(Thread& self, int64_t nanos) {
  if (nanos < 0) {
    return ThrowMessage(self, "java/lang/IllegalArgumentException", "nanosecond timeout value out of range");
  }
  if (nanos == 0 ? TakeInterrupt(self) : !Sleep(self, scheduler->DeadlineAfter(nanos))) {
    return ThrowMessage(self, kInterruptedException, "sleep interrupted");
  }
  if (nanos == 0) Yield(self);
}

void InterruptThread(Thread& self, Ref thread) {
  if (JavaThread* target = IdentityOf(self, thread)) Interrupt(self, *target);
}

bool HoldsLock(Thread& self, Ref object) {
  if (object) return HoldsMonitor(self, object);
  Throw(self, "java/lang/NullPointerException");
  return false;
}

// Java calls it for the current thread only. A thread that attached keeps the name that its maker gave it.
void SetNativeName(Thread& self, Ref /*thread*/, Ref name) {
  if (self.java().body != nullptr) NameNativeThread(ToUtf8(self, name));
}

// Null if the thread is not alive.
Ref StackTraceOf(Thread& self, Handle thread) {
  JavaThread* target = IdentityOf(self, *thread);
  if (target == nullptr) return {};
  std::optional<StackTrace> trace;
  ClassKeeper classes;
  Handshake(self, *target, [&](Thread* carrier) {
    // Java asks again about a virtual thread that has unmounted meanwhile.
    if (target->object.get() != *thread ||
        (carrier != nullptr && carrier->fiber != nullptr && carrier->host() == nullptr))
      return;
    trace = carrier == nullptr ? StackTrace() : CaptureStackTrace(*carrier);
    for (const StackFrame& frame : *trace) classes.Keep(*frame.method->holder);
  });
  return trace ? NewStackTraceElements(self, *trace) : Ref();
}

Ref DumpThreads(Thread& self, Handle threads) {
  Klass* trace_class = ArrayClassOf(self, stack_trace_element.Get(self));
  Klass* result_class = trace_class == nullptr ? nullptr : ArrayClassOf(self, *trace_class);
  if (result_class == nullptr) return {};
  const Handle traces = self.Keep(NewArray(self, *result_class, LengthOf(*threads)));
  if (!traces) return {};
  for (int32_t i = 0; i < LengthOf(*threads); ++i) {
    const HandleScope scope(self);
    const Ref trace = StackTraceOf(self, self.Keep(heap::LoadElement<Ref>(self, *threads, i)));
    if (self.has_exception()) return {};
    heap::StoreElement<Ref>(self, *traces, i, trace);
  }
  return *traces;
}

const BuiltinTable kThread("java/lang/Thread", {
                                                   Bind<DoNothing>("registerNatives"),
                                                   Bind<CurrentThread>("currentThread"),
                                                   Bind<CurrentCarrierThread>("currentCarrierThread"),
                                                   Bind<SetCurrentThread>("setCurrentThread"),
                                                   Bind<ScopedValueCache>("scopedValueCache"),
                                                   Bind<SetScopedValueCache>("setScopedValueCache"),
                                                   Bind<FindScopedValueBindings>("findScopedValueBindings"),
                                                   Bind<DoNothing>("ensureMaterializedForStackWalk"),
                                                   Bind<Start>("start0"),
                                                   Bind<Yield>("yield0"),
                                                   Bind<SleepNanos>("sleepNanos0"),
                                                   Bind<InterruptThread>("interrupt0"),
                                                   Bind<DoNothing>("clearInterruptEvent"),
                                                   Bind<HoldsLock>("holdsLock"),
                                                   Bind<StackTraceOf>("getStackTrace0"),
                                                   Bind<DumpThreads>("dumpThreads"),
                                                   Bind<AllPlatformThreads>("getThreads"),
                                                   // Linux gives an ordinary process no priorities to choose from.
                                                   Bind<DoNothing>("setPriority0"),
                                                   Bind<SetNativeName>("setNativeName"),
                                                   Bind<NextThreadIdAddress>("getNextThreadIdOffset"),
                                               });

void ThrowNotOwner(Thread& self) {
  ThrowMessage(self, "java/lang/IllegalMonitorStateException", "current thread is not owner");
}

void Wait(Thread& self, Handle object, int64_t millis) {
  const int64_t deadline = millis == 0 ? kNoDeadline : scheduler->DeadlineAfter(millis, kNanosPerMilli);
  const WaitResult result = WaitOnMonitor(self, object, deadline);
  if (result == WaitResult::kNotOwner) ThrowNotOwner(self);
  if (result == WaitResult::kInterrupted) Throw(self, kInterruptedException);
}

void Notify(Thread& self, Ref object) {
  if (!NotifyMonitor(self, object)) ThrowNotOwner(self);
}

void NotifyAll(Thread& self, Ref object) {
  if (!NotifyAllOnMonitor(self, object)) ThrowNotOwner(self);
}

const BuiltinTable kObject("java/lang/Object",
                           {Bind<Wait>("wait0"), Bind<Notify>("notify"), Bind<NotifyAll>("notifyAll")});

int64_t NanoTime(Thread& /*self*/) { return scheduler->MonotonicNanos(); }
int64_t CurrentTimeMillis(Thread& /*self*/) { return scheduler->WallClockNanos() / kNanosPerMilli; }

int64_t NanoTimeAdjustment(Thread& /*self*/, int64_t offset_seconds) {
  constexpr int64_t kReachSeconds = int64_t{1} << 32;
  const int64_t now = scheduler->WallClockNanos();
  const int64_t seconds = now / kNanosPerSecond;
  if (offset_seconds <= seconds - kReachSeconds || offset_seconds >= seconds + kReachSeconds) return -1;
  return now - (offset_seconds * kNanosPerSecond);
}

const BuiltinTable kSystem("java/lang/System",
                           {Bind<NanoTime>("nanoTime"), Bind<CurrentTimeMillis>("currentTimeMillis")});
const BuiltinTable kVm("jdk/internal/misc/VM", {Bind<NanoTimeAdjustment>("getNanoTimeAdjustment")});

// `time` is in milliseconds since the epoch, or else in nanoseconds from now, where 0 means for ever.
void ParkThread(Thread& self, Ref /*unsafe*/, bool is_absolute, int64_t time) {
  if (is_absolute) {
    const int64_t now = CurrentTimeMillis(self);
    return Park(self, scheduler->DeadlineAfter(std::max(time, now) - now, kNanosPerMilli));
  }
  Park(self, time == 0 ? kNoDeadline : scheduler->DeadlineAfter(time));
}

void UnparkThread(Thread& self, Ref /*unsafe*/, Ref thread) {
  if (!IsInstance(thread, *known_classes.thread)) return;
  if (JavaThread* target = IdentityOf(self, thread)) Unpark(self, *target);
}

const BuiltinTable kUnsafe("jdk/internal/misc/Unsafe", {Bind<ParkThread>("park"), Bind<UnparkThread>("unpark")});

}  // namespace

// For libnet and libmanagement.
HEDDLE_EXPORT jlong JVM_NanoTime(JNIEnv* /*env*/, jclass /*ignored*/) { return scheduler->MonotonicNanos(); }

HEDDLE_EXPORT jobjectArray JVM_GetAllThreads(JNIEnv* env, jclass /*ignored*/) {
  return Enter<jobjectArray>(env, [](Thread& self) { return AllPlatformThreads(self); });
}

}  // namespace heddle
