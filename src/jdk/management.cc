// The table through which libmanagement serves java.lang.management. The JDK ships no header for it: the slots and the
// attributes' numbers are those that JDK 25's libraries use.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

#include "src/base/flags.h"
#include "src/base/format.h"
#include "src/base/os.h"
#include "src/gc/access.h"
#include "src/gc/heap.h"
#include "src/jdk/jni_table.h"
#include "src/object/class_group.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/builtins.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/java_threads.h"
#include "src/runtime/object_arrays.h"
#include "src/runtime/strings.h"

namespace heddle {
namespace {

constexpr jint kInterfaceVersion = 0x20040000;
constexpr int64_t kNanosPerMilli = 1'000'000;
constexpr int64_t kUndefined = -1;

constexpr std::array<std::string_view, 41> kSlotNames = {"",
                                                         "",
                                                         "GetVersion",
                                                         "GetOptionalSupport",
                                                         "GetThreadInfo",
                                                         "GetMemoryPools",
                                                         "GetMemoryManagers",
                                                         "GetMemoryPoolUsage",
                                                         "GetPeakMemoryPoolUsage",
                                                         "GetTotalThreadAllocatedMemory",
                                                         "GetOneThreadAllocatedMemory",
                                                         "GetThreadAllocatedMemory",
                                                         "GetMemoryUsage",
                                                         "GetLongAttribute",
                                                         "GetBoolAttribute",
                                                         "SetBoolAttribute",
                                                         "GetLongAttributes",
                                                         "FindMonitorDeadlockedThreads",
                                                         "GetThreadCpuTime",
                                                         "GetVMGlobalNames",
                                                         "GetVMGlobals",
                                                         "GetInternalThreadTimes",
                                                         "ResetStatistic",
                                                         "SetPoolSensor",
                                                         "SetPoolThreshold",
                                                         "GetPoolCollectionUsage",
                                                         "GetGCExtAttributeInfo",
                                                         "GetLastGCStat",
                                                         "GetThreadCpuTimeWithKind",
                                                         "GetThreadCpuTimesWithKind",
                                                         "DumpHeap",
                                                         "FindDeadlockedThreads",
                                                         "SetVMGlobal",
                                                         "",
                                                         "DumpThreads",
                                                         "SetGCNotificationEnabled",
                                                         "GetDiagnosticCommands",
                                                         "GetDiagnosticCommandInfo",
                                                         "GetDiagnosticCommandArgumentsInfo",
                                                         "ExecuteDiagnosticCommand",
                                                         "SetDiagnosticFrameworkNotificationEnabled"};

enum Attribute : jint {
  kLiveThreads = 4,
  kDaemonThreads = 6,
  kStartTime = 7,
  kCollectionTime = 9,
  kCollectionCount = 10,
  kUptime = 11,
  kVerboseGc = 21,
  kVerboseClass = 22,
  kThreadCpuTime = 24,
  kProcessId = 201,
};

constexpr uint32_t kSupportsOwnCpuTime = 1 << 3;

constexpr const char* kHelper = "sun/management/ManagementFactoryHelper";
constinit BootClass pool_class("java/lang/management/MemoryPoolMXBean");
constinit BootClass manager_class("java/lang/management/MemoryManagerMXBean");
constinit BootField manager_name("sun/management/MemoryManagerImpl", "name");
constinit BootMethod create_pool(kHelper, "createMemoryPool",
                                 "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;");
constinit BootMethod create_collector(
    kHelper, "createGarbageCollector",
    "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;");
constinit BootMethod new_usage("java/lang/management/MemoryUsage", "<init>", "(JJJJ)V");

// When this library was loaded.
const int64_t kStartNanos = os::MonotonicNanos();
const int64_t kStartMillis = os::WallClockNanos() / kNanosPerMilli;

int64_t Refuse(Thread& self, std::string_view what) {
  Throw(self, "java/lang/UnsupportedOperationException", "Heddle's management interface has no {} yet", what);
  return 0;
}

template <size_t slot>
jlong RefuseSlot(JNIEnv* env) {
  return Enter<jlong>(env, [](Thread& self) { return Refuse(self, kSlotNames[slot]); });
}

jint GetVersion(JNIEnv* /*env*/) { return kInterfaceVersion; }

jint GetOptionalSupport(JNIEnv* /*env*/, uint32_t* bits) {
  *bits = kSupportsOwnCpuTime;
  return JNI_OK;
}

// The heap is one pool that every collector serves, so the question whose pools or managers are meant does not arise.
Ref GetMemoryPools(Thread& self, Handle /*manager*/) {
  return MakeArray(self, pool_class.Get(self), 1, [&](size_t /*index*/) {
    const Handle name = self.Keep(NewString(self, "Heddle Heap"));
    return name ? create_pool.Call<Ref>(self, name, true, kUndefined, kUndefined) : Ref();
  });
}

Ref GetMemoryManagers(Thread& self, Handle /*pool*/) {
  return MakeArray(self, manager_class.Get(self), heap::Pauses().size(), [&](size_t index) {
    const Handle name = self.Keep(NewString(self, heap::Pauses()[index].name));
    return name ? create_collector.Call<Ref>(self, name, Handle()) : Ref();
  });
}

Ref GetMemoryUsage(Thread& self, jboolean of_heap) {
  if (of_heap == JNI_FALSE) {
    const auto used = static_cast<int64_t>(MetadataBytes());
    return new_usage.Construct(self, kUndefined, used, AlignUp(used, os::kPageSize), kUndefined);
  }
  const auto used = static_cast<int64_t>(heap::UsedBytes());
  const auto committed = std::max(used, static_cast<int64_t>(heap::CommittedBytes()));
  return new_usage.Construct(self, static_cast<int64_t>(flags::InitialHeapSize), used, committed,
                             static_cast<int64_t>(heap::MaxBytes()));
}

Ref GetPoolUsage(Thread& self, Handle /*pool*/) { return GetMemoryUsage(self, JNI_TRUE); }

// Null says that the pool does not record it.
Ref GetPoolCollectionUsage(Thread& /*self*/, Handle /*pool*/) { return {}; }

int64_t CountThreads(Thread& self, bool daemons_only) {
  const Ref threads = AllPlatformThreads(self);
  int64_t count = 0;
  for (int32_t i = 0; threads && i < LengthOf(threads); ++i) {
    const Ref holder = heap::Load<Ref>(self, heap::LoadElement<Ref>(self, threads, i), known_offsets.thread_holder);
    if (!daemons_only || heap::Load<bool>(self, holder, known_offsets.holder_daemon)) ++count;
  }
  return count;
}

heap::PauseTotals PausesOf(Thread& self, Handle collector) {
  const uint32_t offset = manager_name.Offset(self);
  const std::string name = ToUtf8(self, heap::Load<Ref>(self, *collector, offset));
  return *std::ranges::find(heap::Pauses(), name, &heap::PauseTotals::name);
}

int64_t GetLongAttribute(Thread& self, Handle bean, jint attribute) {
  switch (attribute) {
    case kLiveThreads:
      return CountThreads(self, false);
    case kDaemonThreads:
      return CountThreads(self, true);
    case kStartTime:
      return kStartMillis;
    case kUptime:
      return (os::MonotonicNanos() - kStartNanos) / kNanosPerMilli;
    case kCollectionCount:
      return static_cast<int64_t>(PausesOf(self, bean).count);
    case kCollectionTime:
      return PausesOf(self, bean).nanos / kNanosPerMilli;
    case kProcessId:
      return getpid();
    default:
      return Refuse(self, Format("counter number {}", attribute));
  }
}

jboolean GetBoolAttribute(JNIEnv* /*env*/, jint attribute) {
  return attribute == kThreadCpuTime || (attribute == kVerboseGc && flags::PrintGC) ||
         (attribute == kVerboseClass && flags::TraceClassLoading);
}

// The library asks only about the current thread, since that is all that GetOptionalSupport offers.
jlong GetThreadCpuTime(JNIEnv* /*env*/, jlong /*thread_id*/, jboolean with_system_time) {
  if (with_system_time == JNI_FALSE) {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return ((usage.ru_utime.tv_sec * 1'000'000) + usage.ru_utime.tv_usec) * 1000;
  }
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (time.tv_sec * 1000 * kNanosPerMilli) + time.tv_nsec;
}

using Table = std::array<void*, kSlotNames.size()>;

template <size_t... slots>
Table MakeTable(std::index_sequence<slots...> /*all*/) {
  Table table = {reinterpret_cast<void*>(RefuseSlot<slots>)...};
  const auto set = [&](std::string_view name, auto* function) {
    table.at(std::ranges::find(kSlotNames, name) - kSlotNames.begin()) = reinterpret_cast<void*>(function);
  };
  set("GetVersion", GetVersion);
  set("GetOptionalSupport", GetOptionalSupport);
  set("GetMemoryPools", jni::Entry<GetMemoryPools, jobject, jobject>);
  set("GetMemoryManagers", jni::Entry<GetMemoryManagers, jobject, jobject>);
  set("GetMemoryUsage", jni::Entry<GetMemoryUsage, jobject, jboolean>);
  set("GetMemoryPoolUsage", jni::Entry<GetPoolUsage, jobject, jobject>);
  set("GetPoolCollectionUsage", jni::Entry<GetPoolCollectionUsage, jobject, jobject>);
  set("GetLongAttribute", jni::Entry<GetLongAttribute, jlong, jobject, jint>);
  set("GetBoolAttribute", GetBoolAttribute);
  set("GetThreadCpuTimeWithKind", GetThreadCpuTime);
  return table;
}

// The libraries would replace the table's refusal with an InternalError, or do not use the table.
void RefusePeakUsage(Thread& self) { Refuse(self, "peak usage of a pool"); }
void RefuseThreadSnapshot(Thread& self) { Refuse(self, "thread snapshots"); }

const BuiltinTable kPool("sun/management/MemoryPoolImpl", {Bind<RefusePeakUsage>("getPeakUsage0")});
const BuiltinTable kSnapshot("jdk/internal/vm/ThreadSnapshot", {Bind<RefuseThreadSnapshot>("create")});

}  // namespace

HEDDLE_EXPORT const void* JVM_GetManagement(jint version) {
  static const Table kTable = MakeTable(std::make_index_sequence<kSlotNames.size()>());
  return version == kInterfaceVersion ? kTable.data() : nullptr;
}

}  // namespace heddle
