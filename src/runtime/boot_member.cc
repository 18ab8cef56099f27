#include "src/runtime/boot_member.h"

#include "src/runtime/class_loading.h"
#include "src/runtime/exceptions.h"

namespace heddle {

Klass& BootClass::Get(Thread& self) {
  InvalidateRefs();
  if (Klass* known = klass_.load(std::memory_order_acquire)) return *known;
  HandleScope scope(self);
  // Code that handles an exception may look members up too.
  const Handle pending = self.Keep(self.TakeException());
  Klass* klass = LoadClass(self, Loader::Boot(), name_);
  if (klass == nullptr || !EnsureLinked(self, *klass)) {
    PrintPendingException(self);
    Fatal("cannot load the JDK's class {}", name_);
  }
  self.pending_exception.set(*pending);
  klass_.store(klass, std::memory_order_release);
  return *klass;
}

Ref BootClass::Allocate(Thread& self) {
  Klass& klass = Get(self);
  return EnsureInitialized(self, klass) ? NewInstance(self, klass) : Ref();
}

const Field& BootField::Get(Thread& self) {
  InvalidateRefs();
  if (const Field* known = field_.load(std::memory_order_acquire)) return *known;
  const Klass& holder = holder_.Get(self);
  const Field* field = holder.FindField(name_);
  if (field == nullptr) Fatal("this JDK has no field {}.{}", holder.JavaName(), name_);
  field_.store(field, std::memory_order_release);
  return *field;
}

Method& BootMethod::Get(Thread& self) {
  InvalidateRefs();
  if (Method* known = method_.load(std::memory_order_acquire)) return *known;
  const Klass& holder = holder_.Get(self);
  Method* method = holder.FindMethod(name_, descriptor_);
  if (method == nullptr) Fatal("this JDK has no method {}.{}{}", holder.JavaName(), name_, descriptor_);
  method_.store(method, std::memory_order_release);
  return *method;
}

}  // namespace heddle
