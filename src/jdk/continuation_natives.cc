// jdk.internal.vm.Continuation and java.lang.VirtualThread.
#include <cstdint>

#include "src/base/flags.h"
#include "src/runtime/builtins.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/virtual_scheduler.h"
#include "src/runtime/virtual_threads.h"

namespace heddle {
namespace {

bool HasContinuations(Thread& /*self*/) { return flags::VMContinuations; }

void EnterSpecial(Thread& self, Handle continuation, bool /*is_continued*/, bool is_virtual_thread) {
  if (is_virtual_thread) return EnterContinuation(self, continuation);
  ThrowMessage(self, "java/lang/UnsupportedOperationException", "Heddle has continuations for virtual threads only");
}

// Continuation.yield has checked that there is a continuation.
int32_t DoYield(Thread& self) { return static_cast<int32_t>(YieldContinuation(self)); }

int32_t IsPinned(Thread& self) { return static_cast<int32_t>(self.host() == nullptr ? Pinned::kNo : WhyPinned(self)); }

// The JDK calls these two on platform threads as well, where the count means nothing.
void Pin(Thread& self) { ++self.pins; }

void Unpin(Thread& self) {
  if (self.pins != 0) {
    --self.pins;
  } else if (self.host() != nullptr) {
    ThrowMessage(self, "java/lang/IllegalStateException", "Not pinned");
  }
}

const BuiltinTable kSupport("jdk/internal/vm/ContinuationSupport", {Bind<HasContinuations>("isSupported0")});

const BuiltinTable kContinuation("jdk/internal/vm/Continuation",
                                 {Bind<DoNothing>("registerNatives"), Bind<Pin>("pin"), Bind<Unpin>("unpin"),
                                  Bind<EnterSpecial>("enterSpecial"), Bind<DoYield>("doYield"),
                                  Bind<IsPinned>("isPinned0")});

// The notifications are for debuggers and the flight recorder.
const BuiltinTable kVirtualThread("java/lang/VirtualThread",
                                  {Bind<DoNothing>("registerNatives"), Bind<DoNothing>("notifyJvmtiStart"),
                                   Bind<DoNothing>("notifyJvmtiEnd"), Bind<DoNothing>("notifyJvmtiMount"),
                                   Bind<DoNothing>("notifyJvmtiUnmount"), Bind<DoNothing>("notifyJvmtiDisableSuspend"),
                                   Bind<DoNothing>("postPinnedEvent"),
                                   Bind<TakeVirtualThreadsToUnblock>("takeVirtualThreadListToUnblock")});

}  // namespace
}  // namespace heddle
