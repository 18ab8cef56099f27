// What the library asks about the VM and the machine: properties, arguments, processors and optional features.
#include <algorithm>
#include <string>
#include <vector>

#include "src/base/container.h"
#include "src/base/flags.h"
#include "src/base/memory.h"
#include "src/base/os.h"
#include "src/gc/access.h"
#include "src/gc/heap.h"
#include "src/jdk/native_entry.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/builtins.h"
#include "src/runtime/direct_buffers.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/native_calls.h"
#include "src/runtime/object_arrays.h"
#include "src/runtime/strings.h"
#include "src/runtime/vm_settings.h"

namespace heddle {
namespace {

constinit BootMethod set_property("java/util/Properties", "setProperty",
                                  "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;");

template <auto value>
auto Answer(Thread& /*self*/) {
  return value;
}

Ref GetProperties(Thread& self) {
  std::vector<std::string> texts;
  for (const SystemProperty& property : Settings().properties)
    texts.insert(texts.end(), {property.key, property.value});
  return MakePlatformStringArray(self, texts);
}

void SetProperty(Thread& self, Handle properties, const char* key, const std::string& value) {
  if (self.has_exception()) return;
  const Handle java_key = self.Keep(NewString(self, key));
  const Handle java_value = java_key ? self.Keep(NewPlatformString(self, value)) : Handle();
  if (java_value) set_property.Call(self, properties, java_key, java_value);
}

Ref InitAgentProperties(Thread& self, Handle properties) {
  std::string arguments;
  for (const std::string& argument : Settings().arguments) arguments += (arguments.empty() ? "" : " ") + argument;
  const std::string* command = Settings().FindProperty("sun.java.command");
  SetProperty(self, properties, "sun.java.command", command == nullptr ? "" : *command);
  SetProperty(self, properties, "sun.jvm.flags", "");
  SetProperty(self, properties, "sun.jvm.args", arguments);
  return *properties;
}

// Where the JDK's tools look for a VM's files, whatever java.io.tmpdir says.
Ref GetTemporaryDirectory(Thread& self) { return NewString(self, "/tmp"); }
bool IsPreviewEnabled(Thread& /*self*/) { return Settings().preview_enabled; }
Ref GetVectorFeatures(Thread& self) { return NewString(self, ""); }

bool UsesContainerSupport(Thread& /*self*/) { return flags::UseContainerSupport; }

bool IsContainerized(Thread& /*self*/) {
  const os::ContainerLimits limits = os::ReadContainerLimits("");
  const os::ContainerLimits none;
  return limits.memory != none.memory || limits.processors != none.processors;
}

const BuiltinTable kSystem("java/lang/System", {Bind<DoNothing>("registerNatives")});
const BuiltinTable kProperties("jdk/internal/util/SystemProps$Raw", {Bind<GetProperties>("vmProperties")});
const BuiltinTable kPreview("jdk/internal/misc/PreviewFeatures", {Bind<IsPreviewEnabled>("isPreviewEnabled")});
const BuiltinTable kVmSupport("jdk/internal/vm/VMSupport", {Bind<InitAgentProperties>("initAgentProperties"),
                                                            Bind<GetTemporaryDirectory>("getVMTemporaryDirectory")});
const BuiltinTable kContainers("jdk/internal/platform/CgroupMetrics",
                               {Bind<UsesContainerSupport>("isUseContainerSupport"),
                                Bind<IsContainerized>("isContainerized0")});

// Features that the library has a fallback for, or can do without. There is no archive of shared classes.
const BuiltinTable kSharedClasses("jdk/internal/misc/CDS", {
                                                               Bind<Answer<0>>("getCDSConfigStatus"),
                                                               Bind<Answer<int64_t{0}>>("getRandomSeedForDumping"),
                                                               Bind<Answer<false>>("needsClassInitBarrier0"),
                                                               Bind<DoNothing>("initializeFromArchive"),
                                                           });
const BuiltinTable kForeignLinker("jdk/internal/vm/ForeignLinkerSupport", {Bind<Answer<false>>("isSupported0")});
const BuiltinTable kVectors("jdk/internal/vm/vector/VectorSupport",
                            {Bind<Answer<0>>("registerNatives"), Bind<Answer<-1>>("getMaxLaneCount"),
                             Bind<GetVectorFeatures>("getCPUFeatures")});

// The library's performance counters live in plain memory, where no other process sees them.
Ref CreateLongCounter(Thread& self, Ref /*perf*/, Ref /*name*/, int32_t /*variability*/, int32_t /*units*/,
                      int64_t value) {
  return NewDirectBuffer(self, new (AllocateNative(sizeof(value))) int64_t(value), sizeof(value));
}

Ref CreateBytesCounter(Thread& self, Ref /*perf*/, Ref /*name*/, int32_t /*variability*/, int32_t /*units*/, Ref value,
                       int32_t capacity) {
  void* memory = AllocateNative(capacity);
  heap::ReadElements(self, Kind::kByte, value, 0, std::min(LengthOf(value), capacity), memory);
  return NewDirectBuffer(self, memory, capacity);
}

void RefuseCounterAccess(Thread& self) {
  ThrowMessage(self, "java/lang/UnsupportedOperationException", "Heddle cannot read a VM's performance counters yet");
}

int64_t HighResolutionCounter(Thread& /*self*/) { return os::MonotonicNanos(); }

const BuiltinTable kPerf("jdk/internal/perf/Perf", {
                                                       Bind<DoNothing>("registerNatives"),
                                                       Bind<CreateLongCounter>("createLong"),
                                                       Bind<CreateBytesCounter>("createByteArray"),
                                                       Bind<RefuseCounterAccess>("attach0"),
                                                       Bind<RefuseCounterAccess>("detach"),
                                                       Bind<HighResolutionCounter>("highResCounter"),
                                                       Bind<Answer<int64_t{1'000'000'000}>>("highResFrequency"),
                                                   });

}  // namespace

HEDDLE_EXPORT jint JVM_ActiveProcessorCount() { return os::ProcessorCount(); }

// RMI asks, and collects the heap if the answer is too large.
HEDDLE_EXPORT jlong JVM_MaxObjectInspectionAge() { return heap::NanosSinceCollectFully() / 1'000'000; }

HEDDLE_EXPORT jobjectArray JVM_GetVmArguments(JNIEnv* env) {
  return Enter<jobjectArray>(env, [](Thread& self) { return MakePlatformStringArray(self, Settings().arguments); });
}

}  // namespace heddle
