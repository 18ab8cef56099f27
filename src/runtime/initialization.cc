#include "src/runtime/initialization.h"

#include <vector>

#include "src/base/format.h"
#include "src/gc/access.h"
#include "src/object/well_known.h"
#include "src/runtime/boot_member.h"
#include "src/runtime/calls.h"
#include "src/runtime/exceptions.h"
#include "src/runtime/loader.h"
#include "src/runtime/strings.h"
#include "src/threads/java_thread.h"
#include "src/threads/scheduler.h"
#include "src/threads/sync_events.h"

namespace heddle {
namespace {

// One lock and one list serve all classes: the lock is held only to change a state, and few threads ever wait.
struct Waiter {
  const Klass* klass;
  JavaThread* thread;
};
constinit Mutex initialization_mutex;

std::vector<Waiter>& Waiters() HEDDLE_REQUIRES(initialization_mutex) {
  static Immortal<std::vector<Waiter>> waiters;
  return *waiters;
}

constinit BootClass initializer_error("java/lang/ExceptionInInitializerError");
constinit BootMethod wrap_in_error("java/lang/ExceptionInInitializerError", "<init>", "(Ljava/lang/Throwable;)V");
constinit BootMethod get_stack_trace("java/lang/Throwable", "getStackTrace", "()[Ljava/lang/StackTraceElement;");
constinit BootMethod set_stack_trace("java/lang/Throwable", "setStackTrace", "([Ljava/lang/StackTraceElement;)V");

enum class Claim : uint8_t { kMine, kUsable, kFailed, kTaken };

Claim TryClaimInitialization(Thread& self, Klass& klass) {
  MutexLock lock(initialization_mutex);
  if (klass.state == ClassState::kFailed) return Claim::kFailed;
  if (IsUsable(self, klass)) return Claim::kUsable;
  if (klass.state == ClassState::kInitializing) {
    Waiters().push_back({&klass, &self.java()});
    return Claim::kTaken;
  }
  klass.initializer = &self.java();
  klass.state = ClassState::kInitializing;
  return Claim::kMine;
}

Claim ClaimInitialization(Thread& self, Klass& klass) {
  const Claim claim = TryClaimInitialization(self, klass);
  if (claim != Claim::kTaken) return claim;
  self.java().awaited_class = &klass;
  while (klass.state == ClassState::kInitializing) {
    scheduler->Block(self, kNoDeadline, scheduler->CanUnmount(self) ? WakeHint::kUnmount : WakeHint::kSoon);
  }
  self.java().awaited_class = nullptr;
  return klass.is_initialized() ? Claim::kUsable : Claim::kFailed;
}

void FinishInitialization(Thread& self, Klass& klass, ClassState state) {
  EmitSyncEvent(self, SyncEvent::kClassInitialized, klass.mirror());
  MutexLock lock(initialization_mutex);
  klass.state = state;
  klass.initializer = nullptr;
  std::erase_if(Waiters(), [&](const Waiter& waiter) {
    if (waiter.klass == &klass) scheduler->Wake(*waiter.thread);
    return waiter.klass == &klass;
  });
}

bool SetConstantValues(Thread& self, const Klass& klass) {
  const ConstantTable& constants = klass.constants();
  for (const Field& field : klass.fields) {
    const int index = field.info->constant_value_index;
    if (index == 0 || !field.is_static()) continue;
    Slot value = 0;
    if (field.kind == Kind::kReference) {
      value = ToSlot(InternString(self, constants.Text(index)));
      if (self.has_exception()) return false;
    } else {
      value = InfoOf(field.kind).slots == 2 ? constants.Bits64(index) : constants.Bits32(index);
    }
    heap::StoreKind(self, field.kind, klass.mirror(), field.offset, value);
  }
  return true;
}

// Depth first, and only those that declare default methods.
bool InitializeInterfaces(Thread& self, const Klass& klass) {
  for (Klass* interface : klass.interfaces) {
    if (!InitializeInterfaces(self, *interface)) return false;
    if (interface->declares_default_methods && !EnsureInitialized(self, *interface)) return false;
  }
  return true;
}

bool InitializeSupertypes(Thread& self, const Klass& klass) {
  if (klass.is_interface() || klass.super == nullptr) return true;
  return EnsureInitialized(self, *klass.super) && InitializeInterfaces(self, klass);
}

bool RunInitializer(Thread& self, const Klass& klass) {
  static const Symbol* const name = Symbol::Intern("<clinit>");
  static const Symbol* const descriptor = Symbol::Intern("()V");
  const Method* initializer = klass.FindMethod(name, descriptor);
  if (initializer != nullptr && initializer->is_static()) Call(self, *initializer);
  return !self.has_exception();
}

// What later users of the class see as the cause. It tells of `thrown` without keeping it, and all it refers to, alive.
Ref SummarizeFailure(Thread& self, Handle thrown) {
  const auto text_at = [&](Ref holder, uint32_t offset) {
    return holder ? heap::Load<Ref>(self, holder, offset) : Ref();
  };
  const Ref detail = text_at(*thrown, known_offsets.throwable_message);
  const Ref thread_name = text_at(self.current_thread.get(), known_offsets.thread_name);
  const std::string text =
      Format("Exception {}{}{} [in thread \"{}\"]", KlassOf(*thrown)->JavaName(), detail ? ": " : "",
             detail ? ToUtf8(self, detail) : "", thread_name ? ToUtf8(self, thread_name) : "");
  const Handle message = self.Keep(NewString(self, text));
  if (!message) return {};
  const Handle summary = self.Keep(NewThrowable(self, initializer_error.Get(self), message));
  if (!summary) return {};
  const Handle trace = self.Keep(get_stack_trace.Call<Ref>(self, thrown));
  if (trace) set_stack_trace.Call(self, summary, trace);
  return *summary;
}

void Fail(Thread& self, Klass& klass) {
  const Handle thrown = self.Keep(self.TakeException());
  klass.initialization_error = klass.group->roots().Add(SummarizeFailure(self, thrown));
  self.TakeException();
  FinishInitialization(self, klass, ClassState::kFailed);
  const Ref error = IsInstance(*thrown, *known_classes.error) ? *thrown : wrap_in_error.Construct(self, thrown);
  if (error) self.pending_exception.set(error);
}

}  // namespace

bool InitializeSlowly(Thread& self, Klass& klass) {
  if (IsUsable(self, klass)) return true;
  if (!EnsureLinked(self, klass) || (!klass.loader->is_boot() && !CheckNativeStack(self))) return false;
  HandleScope scope(self);
  switch (ClaimInitialization(self, klass)) {
    case Claim::kUsable:
      EmitSyncEvent(self, SyncEvent::kClassInitializationSeen, klass.mirror());
      return true;
    case Claim::kFailed:
      ThrowWithCause(self, "java/lang/NoClassDefFoundError", "Could not initialize class " + klass.JavaName(),
                     klass.initialization_error);
      return false;
    case Claim::kMine:
    case Claim::kTaken:
      break;
  }
  if (!SetConstantValues(self, klass) || !InitializeSupertypes(self, klass) || !RunInitializer(self, klass)) {
    Fail(self, klass);
    return false;
  }
  FinishInitialization(self, klass, ClassState::kInitialized);
  return true;
}

}  // namespace heddle
