// The natives of Object, System, Runtime and java.lang.ref that concern the heap.
#include <cstdint>

#include "src/base/flags.h"
#include "src/gc/access.h"
#include "src/gc/heap.h"
#include "src/gc/pending_references.h"
#include "src/runtime/array_copy.h"
#include "src/runtime/builtins.h"
#include "src/runtime/metadata_limit.h"
#include "src/runtime/vm_settings.h"

namespace heddle {
namespace {

Ref GetClass(Thread& /*self*/, Ref object) { return KlassOf(object)->mirror(); }
int32_t IdentityHashCode(Thread& /*self*/, Ref object) { return object ? heap::IdentityHash(object) : 0; }

const BuiltinTable kObject("java/lang/Object",
                           {Bind<GetClass>("getClass"), Bind<IdentityHashCode>("hashCode"), Bind<Clone>("clone")});
const BuiltinTable kSystem("java/lang/System",
                           {Bind<ArrayCopy>("arraycopy"), Bind<IdentityHashCode>("identityHashCode")});

void CollectExplicitly(Thread& self) {
  if (flags::DisableExplicitGC) return;
  PrepareForUnloading(self);
  heap::CollectFully(self);
}

int64_t TotalMemory(Thread& /*self*/) { return static_cast<int64_t>(heap::CommittedBytes()); }
int64_t MaxMemory(Thread& /*self*/) { return static_cast<int64_t>(heap::MaxBytes()); }

int64_t FreeMemory(Thread& self) {
  const auto used = static_cast<int64_t>(heap::UsedBytes());
  return TotalMemory(self) - used;
}

const BuiltinTable kRuntime("java/lang/Runtime", {Bind<CollectExplicitly>("gc"), Bind<FreeMemory>("freeMemory"),
                                                  Bind<TotalMemory>("totalMemory"), Bind<MaxMemory>("maxMemory")});

bool HasPending(Thread& /*self*/) { return heap::HasPendingReferences(); }
Ref TakePending(Thread& /*self*/) { return heap::TakePendingReferences(); }
bool IsFinalizationEnabled(Thread& /*self*/) { return Settings().finalization_enabled; }

const BuiltinTable kReference("java/lang/ref/Reference",
                              {Bind<heap::LoadReferent>("get"), Bind<heap::RefersTo>("refersTo0"),
                               Bind<heap::ClearReferent>("clear0"), Bind<HasPending>("hasReferencePendingList"),
                               Bind<TakePending>("getAndClearReferencePendingList"),
                               Bind<heap::AwaitPendingReferences>("waitForReferencePendingList")});
const BuiltinTable kPhantomReference("java/lang/ref/PhantomReference",
                                     {Bind<heap::RefersTo>("refersTo0"), Bind<heap::ClearReferent>("clear0")});
const BuiltinTable kFinalizer("java/lang/ref/Finalizer", {Bind<IsFinalizationEnabled>("isFinalizationEnabled"),
                                                          Bind<DoNothing>("reportComplete")});

}  // namespace
}  // namespace heddle
